/* Errors are values. A function that can fail takes an `Error *` last, and returns false or NULL after filling it
 * with one message that names the cause and the mend. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct {
    char message[1024];
} Error;

void error_write(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts "CONTEXT: " before the message. */
void error_prepend(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* These are false, so that `return error_set(...)` reports and fails in one step. */
#define error_set(...) (error_write(__VA_ARGS__), false)
#define error_wrap(...) (error_prepend(__VA_ARGS__), false)
