/* Allocation for whet's own small structures, released with free(). These end the process when memory runs out.
 * Anything whose size a candidate or a user chooses is allocated with a check instead. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status of a process that ran out of memory. */
enum { MEMORY_EXIT_STATUS = 71 };

/* Zeroed. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t bytes) __attribute__((returns_nonnull));
char *memory_copy_string(const char *string) __attribute__((returns_nonnull));
_Noreturn void memory_exhausted(void);

/* A growable array; a zeroed one is empty. Free its `items`. */
#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* Adds an item and gives its address, which holds until the next append. */
#define LIST_APPEND(list, ...)                                                                                         \
    __extension__({                                                                                                    \
        __typeof__(*(list).items) item_ = __VA_ARGS__;                                                                 \
        if (!(list).items || (list).count == (list).capacity) {                                                        \
            (list).capacity = (list).capacity * 2 + 8;                                                                 \
            (list).items = memory_resize((list).items, (list).capacity * sizeof(__typeof__(item_)));                   \
        }                                                                                                              \
        (list).items[(list).count] = item_;                                                                            \
        &(list).items[(list).count++];                                                                                 \
    })
