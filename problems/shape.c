#include "problems/shape.h"

#include "problems/fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With PROBLEM_MAX_RANK, this keeps the powers of a whole shape within a byte. */
enum { MAX_FACTORS = 8 };

Extent extent_times(Extent a, Extent b) {
    a.factor *= b.factor;
    for (size_t i = 0; i < PROBLEM_MAX_DIMENSIONS; i++) a.powers[i] += b.powers[i];
    return a;
}

bool extent_equals(Extent a, Extent b) {
    return a.factor == b.factor && memcmp(a.powers, b.powers, sizeof a.powers) == 0;
}

bool extent_is(Extent extent, int64_t value) { return extent_equals(extent, extent_constant(value)); }

bool extent_is_constant(Extent extent) { return extent_is(extent, extent.factor); }

double extent_value(Extent extent, const Sizes *sizes) {
    double value = (double)extent.factor;
    for (size_t i = 0; i < PROBLEM_MAX_DIMENSIONS; i++)
        for (int power = 0; power < extent.powers[i]; power++) value *= (double)sizes->of[i];
    return value;
}

int64_t extent_least(const Problem *problem, Extent extent) {
    Sizes least = {0};
    for (size_t i = 0; i < problem->dimension_count; i++) least.of[i] = problem->dimensions[i].step;
    return (int64_t)extent_value(extent, &least);
}

static bool multiply_by_word(const Problem *problem, const char *word, size_t length, Extent *extent) {
    size_t dimension = problem_find_dimension(problem, word, length);
    if (dimension < problem->dimension_count) {
        extent->powers[dimension]++;
        return true;
    }
    if (strspn(word, "0123456789") != length) return false;
    double factor = strtod(word, NULL) * (double)extent->factor;
    if (length == 0 || factor < 1 || factor > SHAPE_MAX_ELEMENTS) return false;
    extent->factor = (int64_t)factor;
    return true;
}

static bool parse_product(const Problem *problem, const char *at, Extent *extent) {
    for (int count = 0; count < MAX_FACTORS; count++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, "* ");
        if (!multiply_by_word(problem, at, length, extent)) return false;
        at += length + strspn(at + length, " ");
        if (*at != '*') return *at == '\0';
        at++;
    }
    return false;
}

bool extent_parse(const Problem *problem, const cJSON *json, Extent *extent, Error *error) {
    *extent = extent_constant(1);
    if (cJSON_IsString(json))
        return parse_product(problem, json->valuestring, extent) ||
               error_set(error, "\"%.80s\" is not a product of positive integers and names from \"dimensions\"",
                         json->valuestring);
    if (!json_is_integer(json, 1, SHAPE_MAX_ELEMENTS))
        return error_set(error, "an extent must be an integer from 1 to 2^36, or a product such as \"4*N\"");
    extent->factor = (int64_t)json->valuedouble;
    return true;
}

/* Returns the number of factors. */
static int write_factors(const Problem *problem, Extent extent, const char *times, Text *text) {
    int count = 0;
    if (extent.factor != 1 || extent_is_constant(extent)) {
        text_printf(text, "%lld", (long long)extent.factor);
        count++;
    }
    for (size_t i = 0; i < problem->dimension_count; i++)
        for (int power = 0; power < extent.powers[i]; power++)
            text_printf(text, "%s%s", count++ ? times : "", problem->dimensions[i].name);
    return count;
}

void extent_write_code(const Problem *problem, Extent extent, Text *text) {
    Text factors = {0};
    if (write_factors(problem, extent, " * ", &factors) > 1)
        text_printf(text, "((i64)%s)", text_string(&factors));
    else
        text_append(text, text_string(&factors));
    text_free(&factors);
}

Extent shape_product(const Shape *shape, size_t first, size_t end) {
    Extent product = extent_constant(1);
    for (size_t axis = first; axis < end; axis++) product = extent_times(product, shape->of[axis]);
    return product;
}

bool shape_equals(const Shape *a, const Shape *b) {
    if (a->rank != b->rank) return false;
    for (size_t axis = 0; axis < a->rank; axis++)
        if (!extent_equals(a->of[axis], b->of[axis])) return false;
    return true;
}

bool shape_fits(const Shape *shape, const Sizes *sizes) {
    double elements = 1;
    for (size_t axis = 0; axis < shape->rank; axis++) elements *= extent_value(shape->of[axis], sizes);
    return elements <= SHAPE_MAX_ELEMENTS;
}

bool shape_parse(const Problem *problem, const cJSON *json, Shape *shape, Error *error) {
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) > PROBLEM_MAX_RANK)
        return error_set(error, "a shape must be a list of at most %d extents, such as [\"M\", 64]", PROBLEM_MAX_RANK);
    shape->rank = 0;
    const cJSON *item;
    cJSON_ArrayForEach(item, json)
        if (!extent_parse(problem, item, &shape->of[shape->rank++], error)) return false;
    Sizes timed = sizes_timed(problem);
    return shape_fits(shape, &timed) ||
           error_set(error, "the shape %s has over 2^36 elements at the timed size; make that size smaller",
                     shape_name(problem, shape).text);
}

ShapeName shape_name(const Problem *problem, const Shape *shape) {
    Text text = {0};
    for (size_t axis = 0; axis < shape->rank; axis++) {
        if (axis) text_append(&text, ", ");
        write_factors(problem, shape->of[axis], "*", &text);
    }
    ShapeName name;
    snprintf(name.text, sizeof name.text, "[%s]", text_string(&text));
    text_free(&text);
    return name;
}
