/* Two accesses race if they overlap, one writes, neither happens before the other, and their roles do not allow
 * that (PTX ISA, section 8.7). docs/audit.md lists where this is stricter or kinder than the letter of that. */
#include "evaluator/audit/shadow/roles.h"
#include "evaluator/audit/shadow/state.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_SHIFT = 9, PAGE_BYTES = 1 << PAGE_SHIFT };

/* Of each kind: the latest, and the one furthest from it that is not ordered before it. */
typedef struct {
    Stamp writes[2], reads[2];
    Stamp reset; /* the last write that replaced the value, which later atomics would push out of `writes` */
} Cell;

/* A cell covers as many bytes as the narrowest access to its page has. */
typedef struct HistoryPage {
    uint32_t shift;
    Cell cells[];
} HistoryPage;

typedef struct {
    Shadow *shadow;
    const Access *access;
    const BlockOrder *order;
    const Op *ops;
    uint32_t since; /* older stamps are of an earlier launch, or of an earlier block's shared memory */
    Stamp now;
    uint32_t lane;
    bool uncached;
} Check;

void history_free(History *history) {
    for (size_t i = 0; i < history->page_count; i++) free(history->pages[i]);
    free(history->pages);
    *history = (History){0};
}

static HistoryPage *refine(HistoryPage *old, uint32_t shift) {
    size_t count = PAGE_BYTES >> shift;
    HistoryPage *page = memory_new(1, sizeof *page + count * sizeof(Cell));
    page->shift = shift;
    for (size_t i = 0; old && i < count; i++) page->cells[i] = old->cells[i >> (old->shift - shift)];
    free(old);
    return page;
}

static void reserve(History *history, uint64_t bytes) {
    size_t count = (bytes >> PAGE_SHIFT) + 1;
    if (count <= history->page_count) return;
    history_free(history);
    *history = (History){memory_new(count, sizeof(HistoryPage *)), count};
}

static bool in_same_warp(const Stamp *a, const Stamp *b) {
    return a->block == b->block && a->thread / LANES == b->thread / LANES;
}

static inline int distance(const Stamp *a, const Stamp *b) {
    return a->block != b->block ? 2 : a->thread / LANES != b->thread / LANES;
}

static inline bool is_concurrent(const Check *check, const Stamp *earlier, bool was_read) {
    return earlier->time >= check->since &&
           !ordering_holds(check->order, earlier, was_read, &check->now, check->uncached);
}

static bool may_overlap(const Check *check, const Stamp *earlier) {
    const Op *a = &check->ops[earlier->op], *b = check->access->op;
    bool in_scope =
        earlier->block == check->now.block || (a->memory.scope == SCOPE_DEVICE && b->memory.scope == SCOPE_DEVICE);
    return in_scope && roles_may_overlap(a, b, in_same_warp(earlier, &check->now));
}

/* A strong write is ordered before what a thread does once it has polled and seen it (section 8.9.5). A store that only
 * tests before it overwrites another has not waited for it. */
static bool was_observed(const Check *check, const Cell *cell, const Stamp *write) {
    AccessRole role = role_of(&check->ops[write->op]);
    bool overwrites = role == ACCESS_OVERWRITE && role_of(check->access->op) == ACCESS_OVERWRITE;
    for (const Stamp *read = cell->reads; role != ACCESS_PLAIN && read < cell->reads + 2; read++) {
        if (read->time <= write->time) continue;
        const Op *op = &check->ops[read->op];
        if (role_of(op) == ACCESS_POLL && (!overwrites || op->feeds & USE_LOOP) && !is_concurrent(check, read, true))
            return true;
    }
    return false;
}

static const char *verb(const Op *op, bool reads) {
    return op->kind == OP_ATOMIC ? "updates" : reads ? "reads" : op->kind == OP_ASYNC_COPY ? "copies to" : "writes";
}

static const char *mend(const Check *check, const Stamp *earlier) {
    if (earlier->time == STAMP_IN_FLIGHT) return "the copy has not been waited for";
    if (!is_concurrent(check, earlier, false))
        return "a read-only load (__ldg, or const __restrict__) may not see a write of the same launch";
    if (check->access->op->kind == OP_ATOMIC && check->ops[earlier->op].kind == OP_ATOMIC)
        return "each is atomic, but the result depends on their order or their scope, and nothing settles that";
    if (in_same_warp(earlier, &check->now)) return "no __syncwarp orders them, and a warp need not run in lockstep";
    if (earlier->block == check->now.block) return "no __syncthreads orders them";
    return "nothing orders them: use atomics, another launch, or a flag with a __threadfence on each side";
}

static void report(const Check *check, const Stamp *earlier, bool was_read) {
    const Access *access = check->access;
    const Op *other = &check->ops[earlier->op];
    /* The furthest pair of threads shows what kind of synchronisation is missing. */
    Fault *fault = shadow_new_finding(check->shadow, FAULT_RACE, access->op->source->line, other->source->line,
                                      distance(earlier, &check->now));
    if (!fault) return;
    const Launch *launch = check->shadow->grid->launch;
    char place[128], first[112], second[112], kernel[96];
    shadow_name_place(access, check->lane, place, sizeof place);
    launch_describe_thread(launch, earlier->block, earlier->thread, first, sizeof first);
    launch_describe_thread(launch, check->now.block, check->now.thread, second, sizeof second);
    ptx_plain_name(launch->kernel->name, kernel, sizeof kernel);
    fault_append(fault, "in `%s`, line %d (%s) %s %s, and line %d (%s) %s the same bytes; %s", kernel,
                 access->op->source->line, second, verb(access->op, access->kind == ACCESS_READ), place,
                 other->source->line, first, verb(other, was_read), mend(check, earlier));
}

static inline bool check_one(const Check *check, const Cell *cell, const Stamp *earlier, bool was_read) {
    if (!is_concurrent(check, earlier, was_read) || may_overlap(check, earlier)) return true;
    if (!was_read && check->access->kind != ACCESS_READ && was_observed(check, cell, earlier)) return true;
    report(check, earlier, was_read);
    return false;
}

static inline bool check_writes(const Check *check, const Cell *cell) {
    bool clean = check_one(check, cell, &cell->writes[0], false);
    clean &= check_one(check, cell, &cell->writes[1], false);
    return (check->access->op->memory.order == ORDER_WEAK || check_one(check, cell, &cell->reset, false)) && clean;
}

static inline void remember(const Check *check, Stamp stamps[2], bool are_reads) {
    if (is_concurrent(check, &stamps[0], are_reads) &&
        (distance(&stamps[0], &check->now) > distance(&stamps[1], &check->now) ||
         !is_concurrent(check, &stamps[1], are_reads)))
        stamps[1] = stamps[0];
    stamps[0] = check->now;
}

/* When several threads have stored one value, it does not matter whose store a reader sees. */
static bool sees_one_of_equals(const Check *check, const Cell *cell) {
    const Stamp *latest = &cell->writes[0];
    return latest->silent && latest->time >= check->since &&
           (in_same_warp(latest, &check->now) || !is_concurrent(check, latest, false) ||
            (cell->writes[1].time >= check->since && !is_concurrent(check, &cell->writes[1], false)));
}

static inline void check_read(const Check *check, Cell *cell) {
    const Stamp *latest = &cell->writes[0];
    if (latest->time >= check->since) {
        bool stale = check->access->op->memory.non_coherent && latest->block != check->now.block;
        if (!sees_one_of_equals(check, cell) && check_writes(check, cell) && stale) report(check, latest, false);
    }
    remember(check, cell->reads, true);
}

/* Memory does not yet hold what the lower lanes of this same store write. */
static bool is_silent(const Check *check, const Stamp *latest) {
    const Access *access = check->access;
    const Op *op = access->op;
    if (op->kind != OP_STORE || latest->time < check->since || latest->time == STAMP_IN_FLIGHT) return false;
    uint32_t other = latest->thread % LANES;
    bool pending = in_same_warp(latest, &check->now) && other < check->lane && mask_has(access->mask, other) &&
                   access->offsets[other] == access->offsets[check->lane];
    for (size_t i = 0; i < op->memory.count; i++) {
        uint64_t value = warp_read(access->warp, op_inputs(op)[1 + i], check->lane),
                 old = warp_read(access->warp, op_inputs(op)[1 + i], other);
        const void *current =
            pending ? (const void *)&old : access->base + access->offsets[check->lane] + i * op->memory.bytes;
        if (memcmp(&value, current, op->memory.bytes) != 0) return false;
    }
    return true;
}

static void check_write(Check *check, Cell *cell) {
    if (check->access->kind == ACCESS_ASYNC_FINISH) {
        cell->writes[0] = check->now;
        return;
    }
    const Op *op = check->access->op;
    bool plain = op->memory.order == ORDER_WEAK, contended = !plain;
    for (size_t i = 0; i < 2; i++)
        contended |= is_concurrent(check, &cell->writes[i], false) || is_concurrent(check, &cell->reads[i], true);
    if (!contended) {
        *cell = (Cell){.writes = {check->now}, .reset = check->now};
        return;
    }
    Stamp silent = check->now;
    silent.silent = is_concurrent(check, &cell->writes[0], false) || plain ? is_silent(check, &cell->writes[0]) : false;
    if (silent.silent) {
        cell->writes[1] = cell->writes[0].silent ? cell->writes[1] : cell->writes[0];
        cell->writes[0] = silent;
        return;
    }
    check_writes(check, cell);
    for (size_t i = 0; i < 2; i++) check_one(check, cell, &cell->reads[i], true);
    remember(check, cell->writes, false);
    if (plain || role_of(op) == ACCESS_OVERWRITE) cell->reset = check->now;
    /* An atomic that returns the value has observed every write before it. */
    if (op->kind == OP_ATOMIC && op->result_used) cell->writes[1] = (Stamp){0};
}

/* Between the first and the last of a run of lanes that read one address, the others add nothing to its history; and if
 * the last write is from before a barrier, they cannot race with it either. */
static Mask telling_lanes(const Access *access) {
    Mask same_as_next = 0;
    for (uint32_t lane = 0; lane + 1 < LANES; lane++)
        same_as_next |= (Mask)(access->offsets[lane] == access->offsets[lane + 1]) << lane;
    same_as_next &= access->mask & access->mask >> 1;
    return access->mask & ~(same_as_next & same_as_next << 1);
}

void races_check(Shadow *shadow, const Access *access) {
    const Block *block = access->warp->block;
    BlockShadow *state = block_shadow(block);
    const MemoryForm *form = &access->op->memory;
    History *history =
        access->buffer ? &shadow_buffer(shadow, access->buffer->allocation.buffer)->history : &state->history;
    reserve(history, access->buffer ? access->buffer->allocation.bytes : block->shared_bytes);
    Check check = {.shadow = shadow,
                   .access = access,
                   .order = &state->order,
                   .ops = block->grid->program->ops,
                   .since = access->buffer ? shadow->launch_time : state->start_time,
                   .uncached = form->order != ORDER_WEAK || form->bypasses_l1};
    check.now = (Stamp){.time = access->kind == ACCESS_ASYNC_ISSUE ? STAMP_IN_FLIGHT : shadow->ordering.now,
                        .block = (uint32_t)block->number,
                        .op = (uint32_t)(access->op - check.ops)};
    bool reads = access->kind == ACCESS_READ;
    Mask telling = reads ? telling_lanes(access) : access->mask;
    uint32_t shift = (uint32_t)__builtin_ctz(access->bytes);
    bool quiet = false;
    EACH_LANE_IN(lane, access->mask) {
        if (quiet && !mask_has(telling, lane)) continue;
        uint64_t offset = access->start + access->offsets[lane];
        HistoryPage **page = &history->pages[offset >> PAGE_SHIFT];
        if (!*page || (*page)->shift > shift) *page = refine(*page, shift);
        check.lane = lane;
        check.now.thread = access->warp->index * LANES + lane;
        Cell *cell = &(*page)->cells[offset % PAGE_BYTES >> (*page)->shift];
        quiet = !access->buffer;
        for (const Cell *end = cell + (access->bytes >> (*page)->shift); cell < end; cell++) {
            quiet &= cell->writes[0].time < state->order.barrier_time;
            reads ? check_read(&check, cell) : check_write(&check, cell);
        }
    }
    if (form->order != ORDER_WEAK) ordering_strong_access(&shadow->ordering, &state->order, access);
    /* A fragment is loaded by the warp as one, so no lane goes on before all have read. */
    if (access->op->kind == OP_FRAGMENT && reads)
        state->order.warps[access->warp->index].reads.all = ++shadow->ordering.now;
}
