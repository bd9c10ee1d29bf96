/*     static T name = value;   becomes   auto& name = __whet_static([&]() -> T { return value; });
 *     T name = value;          becomes   inline auto __whet_make_name() -> T { return value; } __WHET_GLOBAL(name)
 *
 * Declarations are read without the preprocessor or types. One that is misread fails to compile, as it did before. */
#include "evaluator/compile/statics.h"

#include "common/text.h"
#include "evaluator/compile/nvrtc.h"
#include "evaluator/compile/source_tokens.h"

#include <stdlib.h>
#include <string.h>

#define SPECIFIERS "static inline thread_local"
#define NOT_OURS                                                                                                       \
    "constexpr extern template typedef using namespace struct class union enum __device__ __constant__ __shared__ "    \
    "__managed__"

/* NVRTC reports those in functions before the others, and only COMPILE_MAX_FAULTS are kept each time. */
enum { MAX_ROUNDS = 4, MAX_LINES = MAX_ROUNDS * COMPILE_MAX_FAULTS, MAX_NESTING = 64, MAX_DECLARATION_TOKENS = 4096 };

typedef struct {
    int of[MAX_LINES];
    size_t count;
} Lines;

typedef struct {
    const Lines *lines;
    SourceTokens tokens;
    char **replacements; /* for each token: what to write instead, or NULL */
    Text path;           /* of the open namespaces, each followed by "::" */
    Text initialisers;
} Rewriter;

/* Indices of tokens. The initialiser, which may be empty, lies between the name and the comma or semicolon. */
typedef struct {
    size_t start, name, end;
} Declarator;

static bool sees(const Rewriter *rewriter, size_t at, const char *words) {
    return at < rewriter->tokens.count && source_token_among(&rewriter->tokens.items[at], words);
}

/* The first token from `at` on that is one of `stops` and is inside no brackets; or 0. A `<` is taken for a bracket,
 * except by a semicolon. */
static size_t find_outer(const Rewriter *rewriter, size_t at, const char *stops) {
    int depth = 0, angles = 0;
    for (size_t end = at + MAX_DECLARATION_TOKENS; at < end && depth >= 0; at++) {
        bool stops_here = sees(rewriter, at, stops) && !angles && !(at && sees(rewriter, at - 1, "decltype"));
        if (!depth && (stops_here || sees(rewriter, at, ";"))) return at;
        if (!depth) angles += sees(rewriter, at, "<") - (angles && sees(rewriter, at, ">"));
        depth += sees(rewriter, at, "( [ {") - sees(rewriter, at, ") ] }");
    }
    return 0;
}

/* The brace that closes the one at `at`; or the last token. */
static size_t find_closer(const Rewriter *rewriter, size_t at) {
    for (int depth = 1; depth && at + 1 < rewriter->tokens.count;) {
        at++;
        depth += sees(rewriter, at, "{") - sees(rewriter, at, "}");
    }
    return at;
}

static bool read_declarator(const Rewriter *rewriter, size_t start, Declarator *declarator) {
    size_t after = find_outer(rewriter, start, "= ( { [ ,");
    if (after <= start || sees(rewriter, after, "[") || !source_token_is_name(&rewriter->tokens.items[after - 1]))
        return false;
    *declarator = (Declarator){start, after - 1, find_outer(rewriter, after, ",")};
    /* A function's parameters or a struct's members are followed by more than the end. */
    if (sees(rewriter, after, "( {") && declarator->end != find_outer(rewriter, after, "{ ,") &&
        (sees(rewriter, after, "(") || !sees(rewriter, declarator->end - 1, "}")))
        return false;
    return declarator->end != 0;
}

static void append_tokens(const Rewriter *rewriter, size_t at, size_t end, Text *text) {
    for (; at < end; at++) {
        const SourceToken *token = &rewriter->tokens.items[at];
        if (sees(rewriter, at, SPECIFIERS)) continue;
        text_append_bytes(text, token->start, token->length);
        if (token->start + token->length != token[1].start || at + 1 == end) text_append(text, " ");
    }
}

static void replace(Rewriter *rewriter, size_t at, char *text) {
    free(rewriter->replacements[at]);
    rewriter->replacements[at] = text;
}

static void rewrite_declarator(Rewriter *rewriter, const Declarator *declarator, const char *type, bool local) {
    const SourceToken *token = &rewriter->tokens.items[declarator->name];
    char *name = string_format("%.*s", (int)token->length, token->start);
    bool assigned = sees(rewriter, declarator->name + 1, "="), bare = declarator->name + 1 == declarator->end;
    Text head = {0};
    if (local)
        text_printf(&head, "auto& %s = __whet_static([&]() -> %s { return ", name, type);
    else
        text_printf(&head, "inline auto __whet_make_%s() -> %s { return ", name, type);
    if (!assigned) text_printf(&head, "__whet_as<%s>%s", type, bare ? "()" : "");
    for (size_t at = declarator->start; at <= declarator->name + assigned; at++)
        replace(rewriter, at, at == declarator->name ? text_take(&head) : memory_copy_string(""));
    replace(rewriter, declarator->end,
            local ? memory_copy_string("; });") : string_format("; } __WHET_GLOBAL(%s)", name));
    const char *path = text_string(&rewriter->path);
    if (!local)
        text_printf(&rewriter->initialisers, "__whet_make_once(%s__whet_kept_%s, %s__whet_make_%s); ", path, name, path,
                    name);
    free(name);
}

static bool is_refused(const Rewriter *rewriter, const Declarator *declarator) {
    for (size_t i = 0; i < rewriter->lines->count; i++)
        if (rewriter->lines->of[i] == rewriter->tokens.items[declarator->name].line) return true;
    return false;
}

/* Rewrites all of the declaration that starts here, if NVRTC has refused any of it. */
static void rewrite_declaration(Rewriter *rewriter, size_t start, bool local) {
    /* In `static struct Name { ... } name;`, the struct is left to be defined by itself. */
    size_t specifier = start, key = start + sees(rewriter, start, SPECIFIERS);
    bool defines = sees(rewriter, key, "struct class") && sees(rewriter, key + 2, "{");
    if (defines) start = find_closer(rewriter, key + 2) + 1;
    LIST(Declarator) declarators = {0};
    Declarator next = {0};
    bool refused = false, ours = true;
    for (size_t at = start; ours && (!declarators.count || sees(rewriter, next.end, ",")); at = next.end + 1) {
        ours = read_declarator(rewriter, at, &next);
        for (; ours && at < next.name; at++) ours = !sees(rewriter, at, NOT_OURS);
        refused |= ours && is_refused(rewriter, LIST_APPEND(declarators, next));
    }
    if (ours && refused) {
        if (defines && specifier < key) replace(rewriter, specifier, memory_copy_string(""));
        if (defines) replace(rewriter, start - 1, memory_copy_string("};"));
        /* In `T *a, b`, only the T is common to both. */
        size_t common = start;
        for (size_t at = start; at < declarators.items[0].name; at++)
            if (!sees(rewriter, at, "* &")) common = at + 1;
        for (size_t i = 0; i < declarators.count; i++) {
            Text type = {0};
            if (defines) append_tokens(rewriter, key + 1, key + 2, &type);
            if (i) append_tokens(rewriter, start, common, &type);
            append_tokens(rewriter, declarators.items[i].start, declarators.items[i].name, &type);
            rewrite_declarator(rewriter, &declarators.items[i], text_string(&type), local);
            text_free(&type);
        }
    }
    free(declarators.items);
}

/* If the brace at `at` opens a namespace or an extern "C" block, adds its name to the path. */
static bool enter_namespace(Rewriter *rewriter, size_t statement, size_t at) {
    statement += sees(rewriter, statement, "inline");
    if (at == statement + 2 && sees(rewriter, statement, "extern")) return true;
    if (!sees(rewriter, statement, "namespace")) return false;
    append_tokens(rewriter, statement + 1, at, &rewriter->path);
    if (statement + 1 < at) text_append(&rewriter->path, "::");
    return true;
}

static void rewrite_declarations(Rewriter *rewriter) {
    size_t path_lengths[MAX_NESTING], namespaces = 0, blocks = 0, statement = 0;
    for (size_t at = 0; at < rewriter->tokens.count; at++) {
        bool lasts = sees(rewriter, at, "static thread_local") && !sees(rewriter, at - 1, SPECIFIERS);
        if ((blocks ? lasts : at == statement) && !rewriter->replacements[at])
            rewrite_declaration(rewriter, at, blocks != 0);
        if (sees(rewriter, at, "{")) {
            size_t length = rewriter->path.length;
            if (!blocks && namespaces < MAX_NESTING && enter_namespace(rewriter, statement, at))
                path_lengths[namespaces++] = length;
            else
                blocks++;
        } else if (sees(rewriter, at, "}") && blocks) {
            blocks--;
        } else if (sees(rewriter, at, "}") && namespaces) {
            rewriter->path.length = path_lengths[--namespaces];
            text_append(&rewriter->path, "");
        }
        if (sees(rewriter, at, "{ } ;")) statement = at + 1;
    }
}

static char *rewrite(const char *source, const Lines *lines) {
    Rewriter rewriter = {.lines = lines, .tokens = source_tokens(source)};
    rewriter.replacements = memory_new(rewriter.tokens.count, sizeof *rewriter.replacements);
    rewrite_declarations(&rewriter);
    Text text = {0};
    for (size_t at = 0; at < rewriter.tokens.count; at++) {
        const SourceToken *token = &rewriter.tokens.items[at];
        if (!rewriter.replacements[at]) continue;
        text_append_bytes(&text, source, (size_t)(token->start - source));
        text_append(&text, rewriter.replacements[at]);
        source = token->start + token->length;
        free(rewriter.replacements[at]);
    }
    text_append(&text, source);
    if (rewriter.initialisers.length)
        text_printf(&text, "\nextern \"C\" void " STATICS_INITIALISER "() { %s}\n", rewriter.initialisers.data);
    free(rewriter.replacements);
    free(rewriter.tokens.items);
    text_free(&rewriter.path);
    text_free(&rewriter.initialisers);
    return text_take(&text);
}

/* False unless every diagnostic is of such a variable, and some line is new. */
static bool add_lines(const Diagnostics *diagnostics, Lines *lines) {
    size_t known = lines->count;
    for (size_t i = 0; i < diagnostics->count; i++) {
        const Fault *fault = &diagnostics->faults[i];
        if (!strstr(fault->message, "dynamic initialization is not supported") &&
            !strstr(fault->message, "cannot use thread_local"))
            return false;
        size_t at = 0;
        while (at < lines->count && lines->of[at] != fault->line) at++;
        if (at == lines->count) lines->of[lines->count++] = fault->line;
    }
    return lines->count > known;
}

char *statics_translate(const char *source, const Hardware *hardware, const LentFile *precompiled,
                        Diagnostics *diagnostics) {
    char *ptx = nvrtc_compile(source, hardware, precompiled, diagnostics);
    if (ptx) return ptx;
    Diagnostics latest = *diagnostics;
    Lines lines = {0};
    for (int round = 0; !ptx && round < MAX_ROUNDS && add_lines(&latest, &lines); round++) {
        *diagnostics = latest;
        char *rewritten = rewrite(source, &lines);
        latest.count = 0;
        ptx = nvrtc_compile(rewritten, hardware, precompiled, &latest);
        free(rewritten);
    }
    if (ptx) diagnostics->count = 0;
    return ptx;
}
