/* A race in words: who touched what, and what would order them. */
#include "evaluator/audit/shadow/state.h"

#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 160 };

static const char *verb(const Op *op, bool reads) {
    if (op->kind == OP_GATE) return reads ? "uses" : "sets up";
    if (op->kind == OP_ATOMIC) return "updates";
    return reads ? "reads" : op->kind == OP_ASYNC_COPY || op->kind == OP_BULK_COPY ? "copies to" : "writes";
}

void report_who(const Launch *launch, const Stamp *stamp, char *text, size_t size) {
    char thread[112];
    uint32_t who = stamp->who;
    bool of_gate = who >= WHO_GATES, of_warp = !of_gate && who >= WHO_PRODUCTS;
    launch_describe_thread(launch, stamp->block,
                           of_gate   ? 0
                           : of_warp ? (who - WHO_PRODUCTS) * LANES
                                     : who % WHO_BULK_READS,
                           thread, sizeof thread);
    if (of_gate)
        snprintf(text, size, "a copy that reports to an mbarrier%s", strstr(thread, " of block"));
    else
        snprintf(text, size, "%s%s", of_warp ? "the wgmma of " : who_is_thread(who) ? "" : "a bulk copy of ", thread);
}

/* By the first `who` that each is for. */
static const struct {
    uint32_t who;
    const char *mend;
} AGENT_MENDS[] = {
    {WHO_GATES, "nothing has waited for that phase of the copy's mbarrier"},
    {WHO_PRODUCTS, "the wgmma may still be reading; order this after a wgmma.wait_group that covers it"},
    {WHO_BULK_WRITES, "the copy may still be writing; order this after a cp.async.bulk.wait_group that covers it"},
    {WHO_BULK_READS, "the copy may still be reading; order this after a cp.async.bulk.wait_group.read that covers it"},
};

static const char *mend(const Shadow *shadow, const Race *race) {
    const Launch *launch = shadow->grid->launch;
    const Stamp *earlier = &race->earlier;
    uint64_t block = stamp_block(race->access->warp->block);
    if (race->cause == RACE_STALE_CACHE)
        return "a read-only load (__ldg, or const __restrict__) may not see a write of the same launch";
    if (race->cause == RACE_NO_PROXY_FENCE)
        return "a bulk copy or a wgmma may not see a thread's write until a fence.proxy.async follows that write";
    if (earlier->time == STAMP_IN_FLIGHT) return "the copy has not been waited for";
    for (size_t i = 0; i < COUNT_OF(AGENT_MENDS); i++)
        if (earlier->who >= AGENT_MENDS[i].who) return AGENT_MENDS[i].mend;
    if (race->access->op->kind == OP_ATOMIC && shadow->grid->program->ops[earlier->op].kind == OP_ATOMIC)
        return "each is atomic, but the result depends on their order or their scope, and nothing settles that";
    if (stamps_share_warp(earlier, &race->now)) return "no __syncwarp orders them, and a warp need not run in lockstep";
    if (earlier->block == block)
        return shadow->grid->program->has_agents ? "no __syncthreads or mbarrier orders them"
                                                 : "no __syncthreads orders them";
    if (launch_cluster_of(launch, earlier->block) == launch_cluster_of(launch, block))
        return "neither the cluster's barrier nor an mbarrier orders them";
    return "nothing orders them: use atomics, another launch, or a flag with a __threadfence on each side";
}

void report_race(Shadow *shadow, const Race *race) {
    const Access *access = race->access;
    const Op *other = &shadow->grid->program->ops[race->earlier.op];
    /* The furthest pair of threads shows what kind of synchronisation is missing. */
    Fault *fault = shadow_new_finding(shadow, FAULT_RACE, access->op->source->line,
                                      race->cause == RACE_NO_PROXY_FENCE ? 0 : other->source->line,
                                      stamps_distance(&race->earlier, &race->now));
    if (!fault) return;
    const Launch *launch = shadow->grid->launch;
    char place[NAME_BYTES], first[NAME_BYTES], second[NAME_BYTES], kernel[96];
    shadow_name_place(access, race->lane, place, sizeof place);
    report_who(launch, &race->earlier, first, sizeof first);
    report_who(launch, &race->now, second, sizeof second);
    ptx_plain_name(launch->kernel->name, kernel, sizeof kernel);
    fault_append(fault, "in `%s`, line %d (%s) %s %s, and line %d (%s) %s the same bytes; %s", kernel,
                 access->op->source->line, second, verb(access->op, access->kind == ACCESS_READ), place,
                 other->source->line, first, verb(other, race->was_read), mend(shadow, race));
}
