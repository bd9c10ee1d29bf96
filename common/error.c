#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_write(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prepend(Error *error, const char *format, ...) {
    Error cause = *error;
    Error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    error_write(error, "%s: %s", context.message, cause.message);
}
