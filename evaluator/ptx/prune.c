/* Relocatable code keeps every constant of the headers that a source includes: over a thousand from CUB's. */
#include "evaluator/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

static void renumber(PtxOperand *operand, const uint32_t *numbers) {
    for (size_t i = 0; i < operand->count; i++) renumber(&operand->items[i], numbers);
    if (operand->kind == PTX_VARIABLE) operand->index = numbers[operand->index];
}

static void renumber_function(PtxFunction *function, const uint32_t *numbers) {
    for (size_t i = 0; i < function->instruction_count; i++) {
        PtxInstruction *instruction = &function->instructions[i];
        renumber(&instruction->guard, numbers);
        for (size_t j = 0; j < instruction->operand_count; j++) renumber(&instruction->operands[j], numbers);
    }
}

void parser_prune(Parser *parser) {
    PtxModule *module = parser->module;
    bool *functions = memset(memory_new(module->function_count, sizeof(bool)), true, module->function_count);
    bool *used = memory_new(module->variable_count, sizeof(bool));
    uint32_t *numbers = memory_new(module->variable_count, sizeof *numbers), count = 0;
    ptx_mark_reachable(module, functions, used);
    for (size_t i = 0; i < module->variable_count; i++) {
        const PtxVariable *variable = &module->variables[i];
        if (!used[i]) ptx_blank(parser->text, variable->text_start, variable->text_end);
        if (!used[i]) continue;
        numbers[i] = count;
        module->variables[count++] = *variable;
    }
    module->variable_count = count;
    for (size_t i = 0; i < module->function_count; i++) renumber_function(&module->functions[i], numbers);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < module->variables[i].relocation_count; j++)
            renumber(&module->variables[i].relocations[j].target, numbers);
    free(functions);
    free(used);
    free(numbers);
}
