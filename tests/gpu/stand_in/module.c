/* Modules. A cubin that was assembled with line information holds its PTX, which is what the emulator runs. Names are
 * looked up in the cubin's own symbol table, as a driver would. */
#include "common/text.h"
#include "evaluator/emulator/emulator.h"
#include "tests/gpu/stand_in/state.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

static const Elf64_Shdr *find_section(const char *image, const char *prefix) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    const char *names = image + sections[header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header->e_shnum; i++)
        if (string_starts_with(names + sections[i].sh_name, prefix)) return &sections[i];
    stand_in_misuse("the cubin has no section %s", prefix);
}

static void read_symbols(const char *image, CUmodule module) {
    const Elf64_Shdr *table = find_section(image, ".symtab");
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
    const char *names = image + find_section(image, ".strtab")->sh_offset;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = names + symbols[i].st_name;
        LIST_APPEND(module->symbols, arena_string(&module->arena, name, strlen(name)));
    }
}

/* The section ends each line with a NUL. */
static char *read_ptx(const char *image, Arena *arena) {
    const Elf64_Shdr *section = find_section(image, ".nv_debug_ptx_txt");
    char *text = arena_string(arena, image + section->sh_offset, section->sh_size);
    for (size_t i = 0; i < section->sh_size; i++)
        if (!text[i]) text[i] = '\n';
    return text;
}

/* A real GPU runs what the emulator cannot. Here that is `txq`, a query about a texture, which does nothing. */
static const char *skip_queries(char *ptx) {
    for (char *at = ptx; (at = strstr(at, "txq."));) memset(at, ' ', strcspn(at, ";") + 1);
    return ptx;
}

static char *miscompute(char *ptx) {
    static const char *const SWAPS[][2] = {{"add.f32", "mul.f32"}, {"add.u16", "sub.u16"}, {".max.", ".min."}};
    for (size_t i = 0; stand_in_injects("other_arithmetic") && i < COUNT_OF(SWAPS); i++)
        for (char *at = ptx; (at = strstr(at, SWAPS[i][0])); at++)
            if (at[0] == '.' || at[-1] != '.') memcpy(at, SWAPS[i][1], strlen(SWAPS[i][1]));
    return ptx;
}

static bool has_symbol(CUmodule module, const char *name) {
    for (size_t i = 0; i < module->symbols.count; i++)
        if (string_equals(module->symbols.items[i], name)) return true;
    return false;
}

static size_t module_index(CUmodule module) {
    for (size_t i = 0; i < state.modules.count; i++)
        if (state.modules.items[i] == module) return i;
    stand_in_misuse("a module that is not loaded");
}

CUresult cuModuleLoadData(CUmodule *result, const void *image) {
    ENTER();
    if (!image || memcmp(image, ELFMAG, SELFMAG) != 0 || ((const Elf64_Ehdr *)image)->e_machine != EM_CUDA)
        return CUDA_ERROR_INVALID_IMAGE;
    CUmodule module = memory_new(1, sizeof *module);
    Fault fault;
    read_symbols(image, module);
    module->ptx = ptx_parse(skip_queries(miscompute(read_ptx(image, &module->arena))), ".cu", &fault);
    if (module->ptx) module->emulator = emulator_open(module->ptx, &(EmulatorOptions){.threads = 1}, &fault);
    if (!module->ptx || !module->emulator)
        stand_in_misuse("the emulator cannot load the cubin's PTX: %s", fault.message);
    module->functions = arena_new(&module->arena, module->ptx->function_count, sizeof *module->functions);
    *result = *LIST_APPEND(state.modules, module);
    return CUDA_SUCCESS;
}

void module_free(CUmodule module) {
    for (Block *block = state.blocks.items; block && block < state.blocks.items + state.blocks.count; block++) {
        if (block->module != module) continue;
        free(block->data);
        *block = (Block){0};
    }
    module->emulator->operations->close(module->emulator);
    ptx_free(module->ptx);
    free(module->symbols.items);
    arena_free(&module->arena);
    free(module);
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER();
    size_t index = module_index(module);
    if (state.queue.count) stand_in_misuse("a module is unloaded with work queued");
    state.modules.items[index] = state.modules.items[--state.modules.count];
    module_free(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER();
    module_index(module);
    const PtxFunction *kernel = ptx_find_function(module->ptx, name);
    if (!kernel || !kernel->is_kernel || !has_symbol(module, name)) return CUDA_ERROR_NOT_FOUND;
    *function = &module->functions[kernel - module->ptx->functions];
    if (!(*function)->kernel) **function = (struct CUfunc_st){module, kernel, 48 * 1024, false};
    return CUDA_SUCCESS;
}

static CUdeviceptr expose_variable(CUmodule module, size_t index) {
    size_t bytes = module->ptx->variables[index].bytes;
    uint32_t buffer = BUFFER_VARIABLES + (uint32_t)index;
    CUdeviceptr pointer = block_add(bytes, buffer, module);
    Device *emulator = module->emulator;
    Fault fault;
    if (!emulator->operations->read(emulator, block_bytes(pointer, bytes), address_make(buffer, 0), bytes, &fault))
        stand_in_misuse("%s", fault.message);
    return pointer;
}

CUresult cuModuleGetGlobal(CUdeviceptr *pointer, size_t *bytes, CUmodule module, const char *name) {
    ENTER();
    module_index(module);
    if (!has_symbol(module, name) || stand_in_injects("stripped_variables")) return CUDA_ERROR_NOT_FOUND;
    for (size_t i = 0; i < module->ptx->variable_count; i++) {
        if (!string_equals(module->ptx->variables[i].name, name)) continue;
        if (pointer) *pointer = expose_variable(module, i);
        if (bytes) *bytes = module->ptx->variables[i].bytes;
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}
