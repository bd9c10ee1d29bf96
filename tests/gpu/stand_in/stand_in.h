/* A stand-in for libcuda.so.1 and libcupti, built against the real headers and backed by the emulator. It shows that
 * whet follows the documented interface; it says nothing about a real GPU.
 *
 * A call that breaks the interface's rules, or a leak, ends the process, so that no caller can overlook it.
 * Faults are injected by listing their names in CUDA_STAND_IN. Workers pass on variables that start with CUDA_.
 * One candidate can be given a fault by the name of its kernel (launch.c). */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* The simulated clock, in nanoseconds. The host is slower than the GPU, so work that is not queued ahead has gaps. */
enum {
    STAND_IN_ISSUE_NS = 20000, /* for the host to queue one operation */
    STAND_IN_GAP_NS = 500,     /* between operations that are already queued */
    STAND_IN_FILL_NS = 1000,
    STAND_IN_COPY_NS = 2000,
    STAND_IN_BLOCK_NS = 100, /* a kernel takes this for each of its blocks, */
    STAND_IN_COLD_NS = 3000, /* and this too if it is the first since a memset that was large enough to flush L2 */
};

enum { STAND_IN_L2_BYTES = 1 << 20, STAND_IN_LITTLE_BYTES = 4 << 20, STAND_IN_QUEUE_DEPTH = 64 };

typedef enum { ACTIVITY_KERNEL, ACTIVITY_COPY, ACTIVITY_FILL, ACTIVITY_KINDS } ActivityKind;

typedef struct {
    ActivityKind kind;
    uint64_t start, end;
} Activity;

/* How the stand-in CUPTI hears of finished work. */
void stand_in_listen(void (*listener)(Activity activity));

/* How long the GPU has worked, and the power that it draws meanwhile. */
uint64_t stand_in_busy_ns(void);
bool stand_in_has_context(void);
enum { STAND_IN_WATTS = 300 };
#define STAND_IN_BUS "0000:3B:00.0"

/* With "slow", a block takes this many times as long. With "noisy", a kernel takes up to a tenth longer, at random. */
enum { STAND_IN_SLOWNESS = 100000 };

/* Whether anything is queued on the stream. */
bool stand_in_has_work(void);
/* Whether the stand-in CUPTI has any kind of activity enabled. */
bool stand_in_tracing(void);

bool stand_in_injects(const char *fault);
_Noreturn void stand_in_misuse(const char *format, ...) PRINTF_LIKE(1);
