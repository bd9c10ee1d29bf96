/* The element types of tensors. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;   /* as in PyTorch and in problem files: "float32" */
    const char *c_name; /* as in `solve`: "float" */
    size_t bytes;
    double roundoff; /* half the gap between 1 and the next value; 0 for exact types */
    double smallest; /* the smallest positive normal value */
    double largest;
    double (*load)(const void *elements, size_t index);
    void (*store)(void *elements, size_t index, double value); /* rounds to nearest */
} Dtype;

/* NULL if there is none of that name. */
const Dtype *dtype_find(const char *name);
