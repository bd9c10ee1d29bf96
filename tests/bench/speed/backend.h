/* What runs a workload. Each program links one on_*.c. */
#pragma once

#include "tests/bench/speed/workload.h"

typedef struct {
    int threads;
    bool checks;
} BackendOptions;

typedef struct Backend Backend;

/* Compiles the kernels. The caller closes the result. */
Backend *backend_open(const BackendOptions *options, Error *error);
void backend_close(Backend *backend);
const char *backend_name(const Backend *backend);

/* Copies the inputs in. The workload must outlive the back end. */
bool backend_load(Backend *backend, const Workload *workload, Error *error);

/* Fills the output with NaNs. */
bool backend_poison(Backend *backend, Error *error);

/* One launch, to its end: the only call that is timed. */
bool backend_run(Backend *backend, Error *error);

bool backend_read(Backend *backend, float *output, Error *error);
