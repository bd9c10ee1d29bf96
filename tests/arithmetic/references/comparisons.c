/* setp, set, selp and slct (PTX ISA, sections 9.7.6 and 9.7.7). */
#include "tests/arithmetic/form.h"

#include <math.h>
#include <string.h>

#define UNUSED __attribute__((unused))

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static const struct {
    const char *name;
    int outcomes;
} RELATIONS[] = {
    {"eq", EQUAL},
    {"ne", LESS | GREATER},
    {"lt", LESS},
    {"le", LESS | EQUAL},
    {"gt", GREATER},
    {"ge", GREATER | EQUAL},
    {"lo", LESS},
    {"ls", LESS | EQUAL},
    {"hi", GREATER},
    {"hs", GREATER | EQUAL},
    {"equ", EQUAL | UNORDERED},
    {"neu", LESS | GREATER | UNORDERED},
    {"ltu", LESS | UNORDERED},
    {"leu", LESS | EQUAL | UNORDERED},
    {"gtu", GREATER | UNORDERED},
    {"geu", GREATER | EQUAL | UNORDERED},
    {"num", LESS | EQUAL | GREATER},
    {"nan", UNORDERED},
};

static int order(const Form *form, uint64_t a, uint64_t b) {
    const Type *type = &form->last;
    if (!type->format) {
        __int128 difference = integer_of(a, type->bits, type->is_signed) - integer_of(b, type->bits, type->is_signed);
        return difference < 0 ? LESS : difference ? GREATER : EQUAL;
    }
    double x = format_value(type->format, form->flushes ? format_flush(type->format, a) : a);
    double y = format_value(type->format, form->flushes ? format_flush(type->format, b) : b);
    return isnan(x) || isnan(y) ? UNORDERED : x < y ? LESS : x > y ? GREATER : EQUAL;
}

/* Of the elements that start at that bit. */
static bool holds(const Form *form, const uint64_t *inputs, int start) {
    const char *relation = strchr(form->text, '.') + 1;
    size_t i = 0, length = relation[2] == '.' ? 2 : 3;
    while (memcmp(relation, RELATIONS[i].name, length) != 0 || RELATIONS[i].name[length]) i++;
    return RELATIONS[i].outcomes & order(form, inputs[0] >> start, inputs[1] >> start);
}

static bool combined(const Form *form, const uint64_t *inputs, bool truth) {
    if (form->input_count == 2) return truth;
    bool c = inputs[2] != (strchr(form->text, '!') != NULL);
    return form_has(form, "and") ? truth && c : form_has(form, "or") ? truth || c : truth != c;
}

static bool is_pair(const Form *form) { return form->last.bits != form->last.element_bits; }

static Result predicates(const Form *form, const uint64_t *inputs, UNUSED Result got) {
    bool first = holds(form, inputs, 0), second = is_pair(form) ? holds(form, inputs, 16) : !first;
    return (Result){combined(form, inputs, first), strchr(form->text, '|') && combined(form, inputs, second)};
}

static Result truth_value(const Form *form, const uint64_t *inputs, UNUSED Result got) {
    const Format *format = form->first.format;
    uint64_t truth = format ? exact_to_bits(exact_from_integer(1), format, NEAREST_EVEN, false) : UINT64_MAX, d = 0;
    for (int start = 0; start < form->last.bits; start += form->last.element_bits)
        if (combined(form, inputs, holds(form, inputs, start))) d |= (is_pair(form) ? truth & 0xffff : truth) << start;
    return (Result){.d = d};
}

static Result by_predicate(UNUSED const Form *form, const uint64_t *inputs, UNUSED Result got) {
    return (Result){.d = inputs[2] ? inputs[0] : inputs[1]};
}

static Result by_sign(const Form *form, const uint64_t *inputs, UNUSED Result got) {
    return (Result){.d = order(form, inputs[2], 0) & (GREATER | EQUAL) ? inputs[0] : inputs[1]};
}

#define REAL ".{eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan}"
#define COMBINE ".{and|or|xor}"
#define ANY_TYPE ".{b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64}"

const Family COMPARISONS[] = {
    {"setp.{eq|ne}.{b16|b32|b64} d|q, a, b", "pred T T", predicates},
    {"setp.{eq|ne|lt|le|gt|ge}.{u16|u32|u64|s16|s32|s64} d|q, a, b", "pred T T", predicates},
    {"setp.{lo|ls|hi|hs}.{u16|u32|u64} d, a, b", "pred T T", predicates},
    {"setp" REAL ".{f16|ftz.f16|bf16} d, a, b", "pred T T", predicates},
    {"setp" REAL ".{f32|ftz.f32|f64|f16x2|ftz.f16x2|bf16x2} d|q, a, b", "pred T T", predicates},
    {"setp.{lt|ne}" COMBINE ".{s32|u64|f32|f16x2} d|q, a, b, {|!}c", "pred T T pred", predicates},
    {"setp.geu" COMBINE ".{f16|bf16|f64} d, a, b, {|!}c", "pred T T pred", predicates},

    {"set.{eq|ne}.{u32|s32|f32|f16|bf16}" ANY_TYPE " d, a, b", "D T T", truth_value},
    {"set.{lt|le|gt|ge}.{u32|f32}.{u32|s32|s64} d, a, b", "D T T", truth_value},
    {"set" REAL "{|.ftz}.{f32.f32|f16.f16|u32.f16|f16x2.f16x2|u32.f16x2} d, a, b", "D T T", truth_value},
    {"set" REAL ".{bf16.bf16|u32.bf16|bf16x2.bf16x2|s32.bf16x2|s32.f64} d, a, b", "D T T", truth_value},
    {"set.lt.{u16|s16|s32|bf16}.{f16|bf16} d, a, b", "D T T", truth_value},
    {"set.gt" COMBINE ".{s32.u16|f32.f64|f16.f32|f16x2.f16x2|u32.bf16x2} d, a, b, {|!}c", "D T T pred", truth_value},

    {"selp" ANY_TYPE " d, a, b, c", "T T T pred", by_predicate},
    {"slct" ANY_TYPE ".{s32|f32} d, a, b, c", "D D D T", by_sign},
    {"slct.ftz" ANY_TYPE ".f32 d, a, b, c", "D D D T", by_sign},
    {0},
};
