#include "evaluator/ptx/lexer.h"

#include "common/floats.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { WARP_SIZE = 32 };

static const char *skip_blanks(const char *at, int *line) {
    for (;;) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++) *line += *at == '\n';
            at += *at ? 2 : 0;
        } else if (isspace((unsigned char)*at)) {
            *line += *at++ == '\n';
        } else {
            return at;
        }
    }
}

static bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$'; }

static const char *skip_name(const char *at, bool dotted) {
    for (;;) {
        if (at[0] == ':' && at[1] == ':')
            at += 2;
        else if (is_name_character(*at) || (dotted && *at == '.'))
            at++;
        else
            return at;
    }
}

static const char *read_number(const char *at, Token *token) {
    char *end;
    int prefix = at[0] == '0' ? tolower((unsigned char)at[1]) : 0;
    token->kind = prefix == 'f' ? TOKEN_FLOAT32 : prefix == 'd' ? TOKEN_FLOAT64 : TOKEN_INTEGER;
    if (prefix == 'f' || prefix == 'd' || prefix == 'b') {
        token->value = strtoull(at + 2, &end, prefix == 'b' ? 2 : 16);
    } else {
        token->value = strtoull(at, &end, 0);
        if (*end == '.' || *end == 'e' || *end == 'E') {
            token->kind = TOKEN_FLOAT64;
            token->value = double_bits(strtod(at, &end));
        }
    }
    return end + (*end == 'U' || *end == 'u');
}

/* ".5" is one, and the modifier ".2d" is not. */
static bool starts_number(const char *at) {
    if (*at != '.') return isdigit((unsigned char)*at);
    size_t digits = strspn(at + 1, "0123456789");
    return digits && (!isalpha((unsigned char)at[1 + digits]) || tolower((unsigned char)at[1 + digits]) == 'e');
}

static size_t mark_length(const char *at) {
    bool doubled = at[1] == at[0] && strchr("<>&|=", *at), or_equal = at[1] == '=' && strchr("<>!", *at);
    return doubled || or_equal ? 2 : 1;
}

Token lexer_next(const Token *previous) {
    Token token = {.line = previous->line};
    const char *at = token.start = skip_blanks(previous->start + previous->length, &token.line);
    if (!*at) return token;
    if (starts_number(at)) {
        at = read_number(at, &token);
    } else if (is_name_character(*at) || (*at == '%' && is_name_character(at[1]))) {
        token.kind = TOKEN_WORD;
        at = skip_name(at + 1, true);
    } else if (*at == '.') {
        token.kind = TOKEN_DIRECTIVE;
        at = skip_name(at + 1, false);
    } else if (*at == '"') {
        token.kind = TOKEN_STRING;
        at += 1 + strcspn(at + 1, "\"\n");
        at += *at == '"';
    } else {
        token.kind = TOKEN_MARK;
        at += mark_length(at);
    }
    token.length = (size_t)(at - token.start);
    if (token.length == strlen("WARP_SZ") && memcmp(token.start, "WARP_SZ", token.length) == 0) {
        token.kind = TOKEN_INTEGER;
        token.value = WARP_SIZE;
    }
    return token;
}
