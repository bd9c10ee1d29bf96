/* Source to PTX. The whole file, `solve` too, is compiled as device code: with -rdc, NVRTC turns each <<<>>> into two
 * calls of the device runtime, which the launcher's interpreter then answers. */
#include "common/text.h"
#include "evaluator/compile/binary.h"
#include "evaluator/compile/diagnostics.h"
#include "evaluator/compile/headers.h"
#include "evaluator/compile/statics.h"
#include "evaluator/confine/confine.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From this version, NVRTC starts the GPU's driver to find its cache. That would fail on a confined thread. */
enum { FIRST_VERSION_WITH_CACHE = 12090 };

static char *take_text(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                       nvrtcResult (*get_text)(nvrtcProgram, char *)) {
    size_t size = 0;
    get_size(program, &size);
    char *text = memory_new(1, size + 1);
    get_text(program, text);
    return text;
}

static nvrtcResult run_nvrtc(nvrtcProgram program, const Hardware *hardware) {
    char architecture[8], target[32];
    hardware_architecture(hardware, architecture);
    snprintf(target, sizeof target, "-arch=compute_%s", architecture);
    const char *const options[] = {
        target,
        "-std=c++17",
        "-default-device",
        "-rdc=true",
        "-lineinfo",
        "-device-int128",
        "-w",
        "--brief-diagnostics=true",
        ("--pre-include=" HEADERS_PRELUDE),
        ("-I" WHET_CUDA_INCLUDE),
        ("-I" WHET_CUDA_INCLUDE "/cccl"),
        "-no-cache",
    };
    bool has_cache = compile_toolkit_version() >= FIRST_VERSION_WITH_CACHE;
    return nvrtcCompileProgram(program, (int)COUNT_OF(options) - !has_cache, options);
}

static char *compile_to_ptx(const char *source, const Hardware *hardware, Diagnostics *diagnostics) {
    Headers headers = headers_collect();
    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtcCreateProgram(&program, source, CANDIDATE_FILE, (int)headers.names.count,
                                            headers.texts.items, headers.names.items);
    if (result == NVRTC_SUCCESS) result = run_nvrtc(program, hardware);
    char *ptx = result == NVRTC_SUCCESS ? take_text(program, nvrtcGetPTXSize, nvrtcGetPTX) : NULL;
    if (!ptx) {
        char *log = take_text(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
        diagnostics_from_log(*log ? log : nvrtcGetErrorString(result), diagnostics);
        /* Any other result is the toolkit's failure, not the candidate's. */
        if (result != NVRTC_ERROR_COMPILATION) diagnostics->faults[0].kind = FAULT_CRASH;
        free(log);
    }
    nvrtcDestroyProgram(&program);
    headers_free(&headers);
    return ptx;
}

typedef struct {
    const char *source;
    const Hardware *hardware;
    Diagnostics *diagnostics;
    char *ptx;
} Compilation;

static void run_compilation(void *context) {
    Compilation *compilation = context;
    compilation->ptx = compile_to_ptx(compilation->source, compilation->hardware, compilation->diagnostics);
}

static bool check_length(const char *ptx, Fault *fault) {
    return strlen(ptx) <= COMPILE_MAX_PTX_BYTES ||
           fault_set(fault, FAULT_LIMIT, 0, "the source compiles to over %d MiB of PTX; unroll and inline less",
                     COMPILE_MAX_PTX_BYTES >> 20);
}

/* NVRTC would include any file, and quote it in a log that goes to a model. */
static char *compile_confined(const char *source, const Hardware *hardware, Diagnostics *diagnostics) {
    Compilation compilation = {source, hardware, diagnostics, NULL};
    Error error;
    if (!confine_thread(compile_header_folder(), run_compilation, &compilation, &error))
        fault_write(&diagnostics->faults[diagnostics->count++], FAULT_CRASH, 0, "%s", error.message);
    return compilation.ptx;
}

/* PTX keeps only the parameters' widths: 8 bytes for a tensor and 4 for a size. */
static bool has_signature(const PtxFunction *solve, const char *signature) {
    size_t index = 0;
    for (const char *at = strchr(signature, '('); at; at = strchr(at + 1, ','), index++) {
        size_t bytes = memchr(at + 1, '*', strcspn(at + 1, ",")) ? 8 : 4;
        if (index == solve->parameter_count || solve->slots[solve->result_count + index].bytes != bytes) return false;
    }
    return index == solve->parameter_count;
}

static bool check_solve(const PtxModule *module, const char *signature, Fault *fault) {
    const PtxFunction *solve = ptx_find_function(module, "solve");
    if (!solve || !solve->defined)
        return fault_set(fault, FAULT_COMPILE_ERROR, 0, "no `solve` with C linkage is defined; write: %s", signature);
    int line = solve->instruction_count ? solve->instructions[0].line : 0;
    if (solve->is_kernel)
        return fault_set(fault, FAULT_COMPILE_ERROR, line, "`solve` is the launcher, not a kernel; write: %s",
                         signature);
    if (!has_signature(solve, signature))
        return fault_set(fault, FAULT_COMPILE_ERROR, line, "`solve` takes the wrong parameters; write: %s", signature);
    return true;
}

Binary *binary_compile(const char *source, const char *signature, const Hardware *hardware, Diagnostics *diagnostics) {
    diagnostics->count = 0;
    char *ptx = statics_translate(compile_confined, source, hardware, diagnostics);
    if (!ptx) return NULL;
    Fault *fault = &diagnostics->faults[0];
    PtxModule *module = check_length(ptx, fault) ? ptx_parse(ptx, CANDIDATE_FILE, fault) : NULL;
    free(ptx);
    if (!module || (signature && !check_solve(module, signature, fault))) {
        diagnostics->count = 1;
        ptx_free(module);
        return NULL;
    }
    Binary *binary = memory_new(1, sizeof *binary);
    binary->module = module;
    binary->resources = memory_new(module->function_count, sizeof *binary->resources);
    return binary;
}

void binary_free(Binary *binary) {
    if (!binary) return;
    ptx_free(binary->module);
    free(binary->resources);
    free(binary->cubin);
    free(binary);
}

const char *compile_header_folder(void) { return WHET_CUDA_INCLUDE; }

int compile_toolkit_version(void) {
    int major = 0, minor = 0;
    nvrtcVersion(&major, &minor);
    return major * 1000 + minor * 10;
}
