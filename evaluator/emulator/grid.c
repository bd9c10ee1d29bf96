/* Shares a launch's blocks among threads.
 *
 * A thread runs one block to its end before it takes the next. When a block polls memory that another must write, the
 * thread sets it aside and starts another, up to the number that the GPU would hold at once. So look-back scans and
 * grid-wide barriers run exactly where they would on the GPU, and hang where they would there. In a launch
 * with clusters, all this goes for whole clusters. */
#include "evaluator/emulator/observer.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* A spin loop may give up after a count of its own, so one that sees no change is given this many more ops. */
    STUCK_OPS = 1 << 24,
    /* Starting a thread costs about as much as this many ops. */
    OPS_BEFORE_THREADS = 1 << 15,
    /* This many start together under the restless schedule, so that one meets another half done. */
    RESTLESS_BLOCKS = 8,
    CACHE_LINE_BYTES = 64,
};

typedef struct {
    Grid *grid;
    uint64_t count;    /* of the clusters that may be run */
    uint32_t capacity; /* of those that may be resident */
    atomic_uint_fast64_t executed;
    atomic_uint resident;
    atomic_int moving; /* threads that have a block which is not stuck */
    atomic_uint_fast64_t stuck_ops;
    atomic_bool failed;
    Fault *fault;
    alignas(CACHE_LINE_BYTES) atomic_uint_fast64_t next; /* apart, as it changes for every block */
} Schedule;

typedef struct {
    Schedule *schedule;
    LIST(Cluster *) clusters; /* the first `active` are running; the rest are spare */
    size_t active, turn;
    size_t review_at; /* the number of active blocks at which the oldest get another turn */
    size_t stuck_turns;
    bool stuck;
    bool keeps_place; /* among the resident, from its only block for its next */
    bool starved;     /* its blocks wait for ones that were not selected */
    pthread_t thread;
    uint64_t unreported; /* ops not yet added to the schedule's */
    Fault fault;
} Worker;

static bool is_wanted(const Worker *worker, uint64_t next) {
    const Selection *selection = &worker->schedule->grid->selection;
    return next < worker->schedule->count && (!selection->count || next < selection->count || worker->starved);
}

static bool take_place(Worker *worker) {
    Schedule *schedule = worker->schedule;
    if (worker->keeps_place) {
        worker->keeps_place = false;
        return true;
    }
    unsigned resident = atomic_load(&schedule->resident);
    do {
        if (resident && resident >= schedule->capacity) return false;
    } while (!atomic_compare_exchange_weak(&schedule->resident, &resident, resident + 1));
    return true;
}

static bool admit(Worker *worker) {
    Schedule *schedule = worker->schedule;
    if (!(worker->keeps_place || is_wanted(worker, atomic_load(&schedule->next))) || !take_place(worker)) return false;
    uint64_t next = atomic_fetch_add(&schedule->next, 1);
    if (next >= schedule->count) {
        atomic_fetch_sub(&schedule->resident, 1);
        return false;
    }
    if (worker->active == worker->clusters.count)
        LIST_APPEND(worker->clusters, cluster_new(schedule->grid, &worker->fault));
    worker->turn = worker->active++;
    const uint64_t *numbers = schedule->grid->selection.numbers;
    cluster_start(worker->clusters.items[worker->turn], numbers ? numbers[next] : next);
    return true;
}

static void retire(Worker *worker) {
    Cluster **clusters = worker->clusters.items, *done = clusters[worker->turn];
    cluster_end(done);
    for (size_t i = worker->turn; i + 1 < worker->active; i++) clusters[i] = clusters[i + 1];
    clusters[--worker->active] = done;
    if (worker->turn == worker->active) worker->turn = 0;
    worker->review_at = 2 * worker->active;
    worker->starved = false;
    worker->keeps_place = !worker->active && !done->blocks[0]->grid->selection.count;
    if (!worker->keeps_place) atomic_fetch_sub(&worker->schedule->resident, 1);
}

/* Going back to the oldest block only when their number has doubled keeps a grid-wide barrier linear in the blocks. */
static void pass_turn(Worker *worker) {
    if (++worker->turn < worker->active) return;
    worker->turn = 0;
    if (worker->schedule->grid->restless && worker->active < RESTLESS_BLOCKS && admit(worker)) return;
    if (worker->active >= worker->review_at)
        worker->review_at = 2 * worker->active;
    else
        admit(worker);
}

static bool report_hang(const Cluster *cluster, bool stuck) {
    cluster_report_hang(cluster, stuck);
    return false;
}

static void set_stuck_turns(Worker *worker, size_t turns) {
    bool stuck = turns > worker->active;
    if (stuck != worker->stuck) atomic_fetch_add(&worker->schedule->moving, stuck ? -1 : 1);
    worker->stuck_turns = turns;
    worker->stuck = stuck;
    worker->starved |= stuck;
}

/* Waiting for another thread's block is never held against a block, however slow that thread is. */
static bool account_stuck(Worker *worker, const Cluster *cluster, uint64_t ops) {
    Schedule *schedule = worker->schedule;
    set_stuck_turns(worker, worker->stuck_turns + 1);
    if (atomic_load(&schedule->moving) > 0) {
        if (worker->stuck) sched_yield();
        return true;
    }
    /* A turn costs the host far more than the few ops in it. */
    ops += (uint64_t)cluster->size * cluster->blocks[0]->warp_count;
    return atomic_fetch_add(&schedule->stuck_ops, ops) < STUCK_OPS || report_hang(cluster, true);
}

static bool account_progress(Worker *worker, const Cluster *cluster, uint64_t ops) {
    Schedule *schedule = worker->schedule;
    if (worker->stuck_turns) {
        set_stuck_turns(worker, 0);
        atomic_store(&schedule->stuck_ops, 0);
    }
    worker->unreported += ops;
    if (worker->unreported < OPS_BEFORE_THREADS) return true;
    uint64_t total = atomic_fetch_add(&schedule->executed, worker->unreported) + worker->unreported;
    worker->unreported = 0;
    uint64_t budget = schedule->grid->instruction_budget;
    if (!budget || total <= budget) return true;
    if (cluster_is_live(cluster) && cluster->executed > budget / 2 && !schedule->grid->sampling)
        return report_hang(cluster, false);
    return fault_set(&worker->fault, FAULT_LIMIT, 0,
                     "a launch, or the few blocks sampled from it, needs over %" PRIu64
                     " million warp instructions, which is too many to emulate",
                     budget / 1000000);
}

/* False if there is nothing left for this worker to do. */
static bool take_turn(Worker *worker) {
    Schedule *schedule = worker->schedule;
    if (atomic_load(&schedule->failed) || (!worker->active && !admit(worker))) return false;
    Cluster *cluster = worker->clusters.items[worker->turn];
    uint64_t ops = 0;
    Run run = cluster_run(cluster, &ops);
    cluster->executed += ops;
    if (run == RUN_FAULT || !(run == RUN_STUCK ? account_stuck : account_progress)(worker, cluster, ops)) {
        if (!atomic_exchange(&schedule->failed, true)) *schedule->fault = worker->fault;
        return false;
    }
    if (run == RUN_DONE)
        retire(worker);
    else if (run != RUN_SLICE)
        pass_turn(worker);
    return true;
}

static void *finish_work(void *argument) {
    Worker *worker = argument;
    while (take_turn(worker)) {
    }
    atomic_fetch_add(&worker->schedule->executed, worker->unreported);
    if (!worker->stuck) atomic_fetch_sub(&worker->schedule->moving, 1);
    for (size_t i = 0; i < worker->clusters.count; i++) {
        if (i < worker->active) cluster_end(worker->clusters.items[i]);
        cluster_free(worker->clusters.items[i]);
    }
    free(worker->clusters.items);
    return NULL;
}

static void run_workers(Schedule *schedule, size_t count) {
    Worker *workers = memory_new(count, sizeof *workers);
    for (size_t i = 0; i < count; i++) workers[i].schedule = schedule;
    while (!atomic_load(&schedule->executed) && take_turn(&workers[0])) {
    }
    size_t started = 1;
    for (; started < count && atomic_load(&schedule->next) < schedule->count; started++) {
        atomic_fetch_add(&schedule->moving, 1);
        if (pthread_create(&workers[started].thread, NULL, finish_work, &workers[started]) == 0) continue;
        atomic_fetch_sub(&schedule->moving, 1);
        break;
    }
    finish_work(&workers[0]);
    for (size_t i = 1; i < started; i++) pthread_join(workers[i].thread, NULL);
    free(workers);
}

bool grid_run(Grid *grid, Fault *fault) {
    uint32_t size = launch_cluster_size(grid->launch);
    Schedule schedule = {.grid = grid,
                         .count = launch_clusters(grid->launch),
                         .capacity = grid->launch->resident_blocks / size,
                         .moving = 1,
                         .fault = fault};
    if (grid->selection.numbers) schedule.count = grid->selection.count;
    NOTIFY(grid, launch_begin, grid);
    run_workers(&schedule,
                grid->observer || grid->program->needs_one_thread || grid->threads < 1 ? 1 : (size_t)grid->threads);
    NOTIFY(grid, launch_end, grid);
    uint64_t started = atomic_load(&schedule.next);
    grid->totals =
        (Totals){(started < schedule.count ? started : schedule.count) * size, atomic_load(&schedule.executed)};
    return !atomic_load(&schedule.failed);
}
