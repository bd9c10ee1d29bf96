/* Constant expressions (PTX ISA, section 4.5): those of C, on .s64, .u64 and .f64. */
#include "common/floats.h"
#include "evaluator/ptx/parser.h"

typedef struct {
    char class; /* 's'igned, 'u'nsigned or 'f'loat */
    uint64_t bits;
} Constant;

typedef struct {
    const char *mark;
    int precedence;
    char code; /* what the switches below call it */
} Operator;

enum { EQUALITY = 6, ORDER = 7 };

static const Operator OPERATORS[] = {
    {"*", 10, '*'},     {"/", 10, '/'},        {"%", 10, '%'},        {"+", 9, '+'},     {"-", 9, '-'},
    {"<<", 8, 'L'},     {">>", 8, 'R'},        {"<", ORDER, '<'},     {">", ORDER, '>'}, {"<=", ORDER, 'l'},
    {">=", ORDER, 'g'}, {"==", EQUALITY, '='}, {"!=", EQUALITY, '!'}, {"&", 5, '&'},     {"^", 4, '^'},
    {"|", 3, '|'},      {"&&", 2, 'A'},        {"||", 1, 'O'},
};

/* Exact for every constant, on the hosts whose long double has 64 bits or more. */
static long double number(uint64_t bits, char class) {
    if (class == 'f') return double_from_bits(bits);
    return class == 'u' ? (long double)bits : (long double)(int64_t)bits;
}

static bool compare(char code, long double a, long double b) {
    switch (code) {
    case '<': return a < b;
    case '>': return a > b;
    case 'l': return a <= b;
    case 'g': return a >= b;
    case '=': return a == b;
    default: return a != b;
    }
}

static Constant apply_to_floats(Parser *parser, char code, double a, double b) {
    switch (code) {
    case '*': return (Constant){'f', double_bits(a * b)};
    case '/': return (Constant){'f', double_bits(a / b)};
    case '+': return (Constant){'f', double_bits(a + b)};
    case '-': return (Constant){'f', double_bits(a - b)};
    default: parser_fail(parser, "this operator takes integers"); return (Constant){'s', 0};
    }
}

static uint64_t divide(uint64_t a, uint64_t b, char class) {
    if (!b) return 0;
    return class == 'u' ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static Constant apply(Parser *parser, const Operator *row, Constant left, Constant right) {
    uint64_t a = left.bits, b = right.bits;
    char class = left.class == right.class ? left.class : 'u';
    if ((left.class == 'f') != (right.class == 'f')) parser_fail(parser, "a constant mixes integers and floats");
    if (row->precedence == ORDER || row->precedence == EQUALITY)
        return (Constant){'s', compare(row->code, number(a, class), number(b, class))};
    if (class == 'f') return apply_to_floats(parser, row->code, double_from_bits(a), double_from_bits(b));
    switch (row->code) {
    case '*': return (Constant){class, a * b};
    case '/': return (Constant){class, divide(a, b, class)};
    case '%': return (Constant){'u', b ? a % b : 0};
    case '+': return (Constant){class, a + b};
    case '-': return (Constant){class, a - b};
    case 'L': return (Constant){left.class, a << (b & 63)};
    case 'R': return (Constant){left.class, left.class == 'u' ? a >> (b & 63) : (uint64_t)((int64_t)a >> (b & 63))};
    case '&': return (Constant){class, a & b};
    case '^': return (Constant){class, a ^ b};
    case '|': return (Constant){class, a | b};
    case 'A': return (Constant){'s', a && b};
    default: return (Constant){'s', a || b};
    }
}

static Constant parse_conditional(Parser *parser);
static Constant parse_unary(Parser *parser);

static uint64_t require_integer(Parser *parser, Constant constant) {
    if (constant.class == 'f') parser_fail(parser, "expected an integer");
    return constant.bits;
}

static Constant parse_literal(Parser *parser) {
    if (parser->token.kind != TOKEN_INTEGER && parser->token.kind != TOKEN_FLOAT64)
        parser_fail(parser, "expected an operand");
    Token token = parser_take(parser);
    if (token.kind != TOKEN_INTEGER) return (Constant){'f', token.value};
    bool is_unsigned = token.value > INT64_MAX || token.start[token.length - 1] == 'U';
    return (Constant){is_unsigned ? 'u' : 's', token.value};
}

/* What follows an opening parenthesis: a cast, or an expression. */
static Constant parse_parenthesised(Parser *parser) {
    char cast = parser_accept(parser, ".s64") ? 's' : parser_accept(parser, ".u64") ? 'u' : '\0';
    Constant inner = cast ? (Constant){0} : parse_conditional(parser);
    parser_expect(parser, ")");
    return cast ? (Constant){cast, require_integer(parser, parse_unary(parser))} : inner;
}

static Constant parse_unary(Parser *parser) {
    Constant value = {'s', 0};
    if (!parser_descend(parser)) return value;
    if (parser_accept(parser, "-")) {
        value = parse_unary(parser);
        value.bits = value.class == 'f' ? value.bits ^ (uint64_t)1 << 63 : -value.bits;
    } else if (parser_accept(parser, "+")) {
        value = parse_unary(parser);
    } else if (parser_accept(parser, "~")) {
        value = (Constant){'u', ~require_integer(parser, parse_unary(parser))};
    } else if (parser_accept(parser, "!")) {
        value.bits = !require_integer(parser, parse_unary(parser));
    } else {
        value = parser_accept(parser, "(") ? parse_parenthesised(parser) : parse_literal(parser);
    }
    parser_ascend(parser);
    return value;
}

static Constant parse_binary(Parser *parser, int lowest) {
    Constant value = parse_unary(parser);
    while (parser->token.kind == TOKEN_MARK && !parser_sees(parser, ",") && !parser_sees(parser, ";")) {
        size_t i = 0;
        while (i < COUNT_OF(OPERATORS) && !parser_sees(parser, OPERATORS[i].mark)) i++;
        if (i == COUNT_OF(OPERATORS) || OPERATORS[i].precedence < lowest) break;
        parser_take(parser);
        value = apply(parser, &OPERATORS[i], value, parse_binary(parser, OPERATORS[i].precedence + 1));
    }
    return value;
}

static Constant parse_conditional(Parser *parser) {
    Constant test = parse_binary(parser, 0);
    if (!parser_accept(parser, "?") || !parser_descend(parser)) return test;
    Constant yes = parse_conditional(parser);
    parser_expect(parser, ":");
    Constant no = parse_conditional(parser);
    parser_ascend(parser);
    return require_integer(parser, test) ? yes : no;
}

uint64_t parse_integer(Parser *parser) { return require_integer(parser, parse_conditional(parser)); }

PtxOperand parse_constant(Parser *parser) {
    /* The exact form of a .f32, 0f3f800000, takes a sign and no other operator. */
    bool minus = parser_sees(parser, "-");
    if ((minus ? lexer_next(&parser->token) : parser->token).kind == TOKEN_FLOAT32) {
        parser_accept(parser, "-");
        return (PtxOperand){.kind = PTX_FLOAT32, .value = parser_take(parser).value ^ (uint64_t)minus << 31};
    }
    Constant constant = parse_conditional(parser);
    return (PtxOperand){.kind = constant.class == 'f' ? PTX_FLOAT64 : PTX_INTEGER, .value = constant.bits};
}
