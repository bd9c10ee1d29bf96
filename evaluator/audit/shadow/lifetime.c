/* Shared memory lasts only as long as its block. So another block's access must be ordered after the owner's start and
 * before its exit, and a wgmma or a bulk copy before the exit. Arrivals at an mbarrier are let off: much published code
 * makes its last ones on blocks that may have gone. */
#include "evaluator/audit/shadow/state.h"

static void report(Shadow *shadow, const Stamp *stamp, const char *complaint) {
    int line = shadow->grid->program->ops[stamp->op].source->line;
    Fault *fault = shadow_new_finding(shadow, FAULT_RACE, line, 0, 0);
    if (!fault) return;
    char who[160], kernel[96];
    report_who(shadow->grid->launch, stamp, who, sizeof who);
    ptx_plain_name(shadow->grid->launch->kernel->name, kernel, sizeof kernel);
    fault_append(fault, "in `%s`, line %d (%s) %s", kernel, line, who, complaint);
}

/* The last access of each thread or agent stands for its earlier ones. */
static void note_visit(BlockShadow *owner, Stamp stamp) {
    uint64_t key = (uint64_t)stamp.block << 32 | stamp.who, *number = map_insert(&owner->visitors, &key, sizeof key);
    if (!*number) {
        LIST_APPEND(owner->visits, stamp);
        *number = owner->visits.count;
    }
    owner->visits.items[*number - 1] = stamp;
}

void lifetime_access(Shadow *shadow, const Access *access, Stamp stamp) {
    const Warp *warp = access->warp;
    bool by_thread = access->agent == AGENT_THREAD;
    if (access_is_to_gate(access) || access->kind == ACCESS_ASYNC_FINISH) return;
    EACH_LANE_IN(lane, by_thread ? access->mask : access->mask & -access->mask) {
        uint32_t thread = warp->index * LANES + access_thread_lane(access, lane);
        if (by_thread) stamp.who = thread;
        if (access->owner != warp->block &&
            !ordering_knows_of(&block_shadow(warp->block)->order, thread, access->owner))
            report(shadow, &stamp,
                   "touches the shared memory of a block that may not have started; synchronise the cluster first");
        note_visit(block_shadow(access->owner), stamp);
    }
}

static const char *complaint_of(const Op *op, const Stamp *visit) {
    if (op->kind == OP_GROUP_MULTIPLY)
        return "is never waited for; its result needs a wgmma.commit_group and a wgmma.wait_group";
    if (visit->who >= WHO_BULK_READS && visit->who < WHO_BULK_WRITES)
        return "may still be reading shared memory when its block exits; end with cp.async.bulk.commit_group and "
               "wait_group.read";
    if (!who_is_thread(visit->who))
        return "may still be using the shared memory of a block that exits; wait for it first, and if it is between "
               "blocks, then synchronise the cluster";
    return "touches the shared memory of a block that may have exited; synchronise the cluster before any block exits";
}

void lifetime_end_block(Shadow *shadow, const Block *block) {
    BlockShadow *state = block_shadow(block);
    if (!state->visits.count) return;
    Clock *known = ordering_known_to_any(&state->order, block);
    for (const Stamp *visit = state->visits.items; visit < state->visits.items + state->visits.count; visit++) {
        const Op *op = &shadow->grid->program->ops[visit->op];
        if (cluster_is_live(block->cluster) ||
            visit->time < clock_time(known, visit->block, visit->who, op->kind == OP_LOAD))
            continue;
        report(shadow, visit, complaint_of(op, visit));
    }
    clock_drop(&known);
    map_free(&state->visitors);
    state->visits.count = 0;
}
