/* The updates that atom, red and the reducing bulk copies share. */
#pragma once

#include <stdint.h>

typedef struct UpdateRow UpdateRow;

/* From an operation and a type, such as "add" and "f32"; NULL if there is no such update. */
const UpdateRow *atomic_find(const char *name, const char *type);

/* Updates 2, 4 or 8 bytes as one step, and gives their old value. Only a compare-and-swap uses `c`. */
uint64_t atomic_apply(const UpdateRow *row, void *place, uint32_t bytes, uint64_t b, uint64_t c);
