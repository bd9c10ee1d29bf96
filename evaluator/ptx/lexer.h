/* PTX tokens, one at a time (PTX ISA, chapter 4). */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      /* a name, or an opcode with its modifiers: %tid.x, ld.shared::cta.f32 */
    TOKEN_DIRECTIVE, /* .reg */
    TOKEN_INTEGER,
    TOKEN_FLOAT32,
    TOKEN_FLOAT64,
    TOKEN_STRING,
    TOKEN_MARK, /* punctuation */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start;
    size_t length;
    uint64_t value; /* the bits of a number */
    int line;
} Token;

/* The token after `previous`. To begin, pass an empty token at the start of the text, on line 1. */
Token lexer_next(const Token *previous);
