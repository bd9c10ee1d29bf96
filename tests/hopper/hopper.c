#include "tests/hopper/hopper.h"

#include <stdlib.h>

void hopper_open(const char *file) {
    char *path = string_format("../../hopper/kernels/%s", file);
    char *macros = rig_read("../../hopper/kernels/ptx.cuh"), *kernels = rig_read(path);
    char *source = string_format("%s%s", macros, kernels);
    rig_open_source(source, "H100", false);
    free(source);
    free(kernels);
    free(macros);
    free(path);
}
