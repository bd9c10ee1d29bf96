/* Symbolic shapes. Two extents are equal only if they are equal at every size, so what is checked once, as a problem
 * loads, holds at all sizes. */
#pragma once

#include "common/json.h"
#include "common/text.h"
#include "problems/problem.h"

/* Small enough that no product of the extents of a shape overflows, and that a grid can cover any tensor. */
#define SHAPE_MAX_ELEMENTS 0x1p36

/* `factor` times a product of the problem's dimensions. */
typedef struct {
    int64_t factor;
    uint8_t powers[PROBLEM_MAX_DIMENSIONS];
} Extent;

typedef struct Shape {
    size_t rank;
    Extent of[PROBLEM_MAX_RANK];
} Shape;

static inline Extent extent_constant(int64_t value) { return (Extent){.factor = value}; }
Extent extent_times(Extent a, Extent b);
bool extent_equals(Extent a, Extent b);
bool extent_is(Extent extent, int64_t value);
bool extent_is_constant(Extent extent);
double extent_value(Extent extent, const Sizes *sizes);
/* Its value when every dimension is at its step. */
int64_t extent_least(const Problem *problem, Extent extent);
/* Takes a positive integer, or a product such as "4*M*N". */
bool extent_parse(const Problem *problem, const cJSON *json, Extent *extent, Error *error);
/* Appends a C expression that is computed in 64 bits, in parentheses if it is a product. */
void extent_write_code(const Problem *problem, Extent extent, Text *text);

/* The product of the extents of the axes in [first, end). */
Extent shape_product(const Shape *shape, size_t first, size_t end);
static inline Extent shape_elements(const Shape *shape) { return shape_product(shape, 0, shape->rank); }
/* How far apart neighbours along `axis` lie, in elements. */
static inline Extent shape_stride(const Shape *shape, size_t axis) {
    return shape_product(shape, axis + 1, shape->rank);
}
bool shape_equals(const Shape *a, const Shape *b);
bool shape_fits(const Shape *shape, const Sizes *sizes);
bool shape_parse(const Problem *problem, const cJSON *json, Shape *shape, Error *error);

/* For messages: "[M, 4*N]". */
typedef struct {
    char text[256];
} ShapeName;
ShapeName shape_name(const Problem *problem, const Shape *shape);
