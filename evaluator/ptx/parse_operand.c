/* Operands and constant expressions (PTX ISA, sections 4.5 and 6.4). */
#include "evaluator/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *mark;
    int precedence;
} OPERATORS[] = {{"*", 6}, {"/", 6}, {"%", 6}, {"+", 5}, {"-", 5}, {"<<", 4}, {">>", 4}, {"&", 3}, {"^", 2}, {"|", 1}};

static uint64_t apply(char mark, uint64_t a, uint64_t b) {
    bool divisible = b != 0 && b != UINT64_MAX;
    switch (mark) {
    case '*': return a * b;
    case '/': return divisible ? (uint64_t)((int64_t)a / (int64_t)b) : a * b;
    case '%': return b ? a % b : 0;
    case '+': return a + b;
    case '-': return a - b;
    case '<': return a << (b & 63);
    case '>': return (uint64_t)((int64_t)a >> (b & 63));
    case '&': return a & b;
    case '^': return a ^ b;
    default: return a | b;
    }
}

static uint64_t parse_binary(Parser *parser, int lowest);

static uint64_t parse_unary(Parser *parser) {
    if (!parser_descend(parser)) return 0;
    uint64_t value;
    if (parser_accept(parser, "-")) {
        value = -parse_unary(parser);
    } else if (parser_accept(parser, "+")) {
        value = parse_unary(parser);
    } else if (parser_accept(parser, "~")) {
        value = ~parse_unary(parser);
    } else if (parser_accept(parser, "(")) {
        value = parse_integer(parser);
        parser_expect(parser, ")");
    } else {
        if (parser->token.kind != TOKEN_INTEGER) parser_fail(parser, "expected an operand");
        value = parser_take(parser).value;
    }
    parser_ascend(parser);
    return value;
}

static uint64_t parse_binary(Parser *parser, int lowest) {
    uint64_t value = parse_unary(parser);
    while (parser->token.kind == TOKEN_MARK) {
        size_t i = 0;
        while (i < COUNT_OF(OPERATORS) && !parser_sees(parser, OPERATORS[i].mark)) i++;
        if (i == COUNT_OF(OPERATORS) || OPERATORS[i].precedence < lowest) break;
        parser_take(parser);
        value = apply(OPERATORS[i].mark[0], value, parse_binary(parser, OPERATORS[i].precedence + 1));
    }
    return value;
}

uint64_t parse_integer(Parser *parser) { return parse_binary(parser, 0); }

static PtxOperand parse_name(Parser *parser) {
    bool negated = parser_accept(parser, "!");
    if (parser_accept(parser, "_")) return (PtxOperand){.kind = PTX_NONE};
    return (PtxOperand){.kind = PTX_SPECIAL, .negated = negated, .index = parser->scope, .name = parser_word(parser)};
}

static PtxOperand parse_list(Parser *parser, PtxOperandKind kind, const char *closer) {
    LIST(PtxOperand) items = {0};
    while (parser_until(parser, closer)) {
        if (items.count) parser_expect(parser, ",");
        LIST_APPEND(items, parse_operand(parser));
    }
    PtxOperand list = {.kind = kind, .count = items.count};
    list.items = arena_copy(&parser->module->arena, items.items, items.count * sizeof *items.items);
    free(items.items);
    return list;
}

static PtxOperand parse_address(Parser *parser) {
    PtxOperand address = parse_list(parser, PTX_ADDRESS, "]");
    if (!address.count) {
        parser_fail(parser, "expected an address");
        return address;
    }
    address.value = address.items[0].value;
    address.items[0].value = 0;
    return address;
}

static PtxOperand parse_named(Parser *parser) {
    PtxOperand operand = parse_name(parser);
    if (parser_sees(parser, "+") || parser_sees(parser, "-")) operand.value = parse_integer(parser);
    if (!parser_accept(parser, "|")) return operand;
    PtxOperand both[] = {operand, parse_name(parser)};
    return (PtxOperand){.kind = PTX_PAIR, .items = arena_copy(&parser->module->arena, both, sizeof both), .count = 2};
}

/* A video instruction can negate a register, and select bytes or halves of it (section 9.7.18). */
static PtxOperand parse_part(Parser *parser) {
    bool minus = parser_accept(parser, "-");
    PtxOperand whole = parse_named(parser);
    const char *dot = whole.name ? strrchr(whole.name, '.') : NULL;
    bool selects = dot && (dot[1] == 'b' || dot[1] == 'h') && isdigit((unsigned char)dot[2]);
    if (!minus && !selects) return whole;
    Arena *arena = &parser->module->arena;
    if (selects) whole.name = arena_string(arena, whole.name, (size_t)(dot - whole.name));
    PtxOperand *items = arena_copy(arena, &whole, sizeof whole);
    return (PtxOperand){.kind = PTX_PART, .negated = minus, .name = selects ? dot + 1 : "", .items = items, .count = 1};
}

static PtxOperand parse_number(Parser *parser) {
    bool minus = parser_sees(parser, "-");
    Token token = minus ? lexer_next(&parser->token) : parser->token;
    if (token.kind != TOKEN_FLOAT32 && token.kind != TOKEN_FLOAT64)
        return (PtxOperand){.kind = PTX_INTEGER, .value = parse_integer(parser)};
    parser_accept(parser, "-");
    parser_take(parser);
    bool single = token.kind == TOKEN_FLOAT32;
    return (PtxOperand){.kind = single ? PTX_FLOAT32 : PTX_FLOAT64,
                        .value = token.value ^ (uint64_t)minus << (single ? 31 : 63)};
}

/* A parenthesis opens either a call's arguments or a constant. */
static bool sees_arguments(const Parser *parser) {
    Token next = lexer_next(&parser->token);
    return parser_sees(parser, "(") && (next.kind == TOKEN_WORD || *next.start == ')');
}

PtxOperand parse_operand(Parser *parser) {
    PtxOperand operand = {0};
    if (!parser_descend(parser)) return operand;
    if (parser_accept(parser, "["))
        operand = parse_address(parser);
    else if (parser_accept(parser, "{"))
        operand = parse_list(parser, PTX_LIST, "}");
    else if (parser->token.kind == TOKEN_WORD || parser_sees(parser, "!") ||
             (parser_sees(parser, "-") && lexer_next(&parser->token).kind == TOKEN_WORD))
        operand = parse_part(parser);
    else if (sees_arguments(parser) && parser_accept(parser, "("))
        operand = parse_list(parser, PTX_LIST, ")");
    else
        operand = parse_number(parser);
    parser_ascend(parser);
    return operand;
}

void parse_resolve(Parser *parser, PtxOperand *operand) {
    for (size_t i = 0; i < operand->count; i++) parse_resolve(parser, &operand->items[i]);
    Symbol symbol;
    if (operand->kind != PTX_SPECIAL || !parser_look_up(parser, operand->index, operand->name, &symbol)) return;
    operand->kind = symbol.kind;
    operand->index = symbol.index;
}
