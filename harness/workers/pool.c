#include "harness/workers/pool.h"

#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>

typedef struct {
    Worker worker;
    int64_t tag;
    uint64_t seed;
    double started;
} Slot;

struct Pool {
    LIST(Slot) running;
    size_t capacity;
    WorkerLimits limits;
};

Pool *pool_new(size_t capacity, const WorkerLimits *limits) {
    Pool *pool = memory_new(1, sizeof *pool);
    *pool = (Pool){.capacity = capacity, .limits = *limits};
    return pool;
}

void pool_free(Pool *pool) {
    if (!pool) return;
    for (size_t i = 0; i < pool->running.count; i++) worker_free(&pool->running.items[i].worker);
    free(pool->running.items);
    free(pool);
}

size_t pool_running(const Pool *pool) { return pool->running.count; }

bool pool_has_room(const Pool *pool) { return pool->running.count < pool->capacity; }

bool pool_submit(Pool *pool, const Request *request, int64_t tag, Error *error) {
    Slot slot = {.tag = tag, .seed = request->seed, .started = clock_seconds()};
    if (!worker_start(&slot.worker, request, &pool->limits, error)) return false;
    LIST_APPEND(pool->running, slot);
    return true;
}

static Slot *find_ended(const Pool *pool) {
    for (size_t i = 0; i < pool->running.count; i++)
        if (pool->running.items[i].worker.process->state != PROCESS_RUNNING) return &pool->running.items[i];
    return NULL;
}

static void poll_all(const Pool *pool) {
    Process **processes = memory_new(pool->running.count, sizeof(Process *));
    for (size_t i = 0; i < pool->running.count; i++) processes[i] = pool->running.items[i].worker.process;
    process_poll(processes, pool->running.count);
    free((void *)processes);
}

bool pool_collect(Pool *pool, Evaluation *evaluation, Error *error) {
    if (!find_ended(pool)) poll_all(pool);
    Slot *slot = find_ended(pool);
    evaluation->tag = slot ? slot->tag : 0;
    if (!slot) return true;
    evaluation->seed = slot->seed;
    evaluation->seconds = clock_seconds() - slot->started;
    bool judged = worker_verdict(&slot->worker, &evaluation->verdict, error);
    worker_free(&slot->worker);
    *slot = pool->running.items[--pool->running.count];
    return judged;
}
