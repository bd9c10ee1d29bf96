#include "evaluator/compile/cut.h"

#include "common/memory.h"
#include "evaluator/compile/diagnostics.h"

#include <stdlib.h>
#include <string.h>

/* Fewer are not worth parsing the text again. */
enum { MANY_UNUSED = 32 };

static void blank(char *text, size_t start, size_t end) {
    for (size_t i = start; i < end; i++)
        if (text[i] != '\n') text[i] = ' ';
}

char *cut_unmarked(const PtxModule *module, const bool *functions, const bool *variables) {
    char *text = memory_copy_string(module->text);
    for (size_t i = 0; i < module->function_count; i++) {
        if (functions[i]) continue;
        blank(text, module->functions[i].declaration_start, module->functions[i].declaration_end);
        blank(text, module->functions[i].text_start, module->functions[i].text_end);
    }
    for (size_t i = 0; i < module->variable_count; i++)
        if (!variables[i]) blank(text, module->variables[i].text_start, module->variables[i].text_end);
    return text;
}

PtxModule *cut_unused_variables(PtxModule *module) {
    bool *functions = memset(memory_new(module->function_count, sizeof(bool)), true, module->function_count);
    bool *variables = memory_new(module->variable_count, sizeof(bool));
    for (size_t i = 0; i < module->variable_count; i++) variables[i] = module->variables[i].space != PTX_GLOBAL;
    ptx_mark_reachable(module, functions, variables);
    size_t unused = 0;
    for (size_t i = 0; i < module->variable_count; i++) unused += !variables[i];
    char *text = unused >= MANY_UNUSED ? cut_unmarked(module, functions, variables) : NULL;
    Fault ignored;
    PtxModule *smaller = text ? ptx_parse(text, CANDIDATE_FILE, &ignored) : NULL;
    free(text);
    free(functions);
    free(variables);
    if (!smaller) return module;
    ptx_free(module);
    return smaller;
}
