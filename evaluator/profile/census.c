#include "evaluator/profile/census.h"

#include "common/map.h"

#include <stdlib.h>

enum { MAX_OPS = 200 * 1000 * 1000, MAX_BLOCKS = 1 << 20, COMMON_SHARE = 4 };

typedef struct {
    uint64_t example, blocks;
} Kind;

static bool is_bone(const Op *op) {
    bool computes = op->kind == OP_COMPUTE || op->kind == OP_READ || op->kind == OP_COLLECTIVE;
    return op->kind == OP_BRANCH || op->kind == OP_CONTROL || (computes && op->feeds & USE_BRANCH);
}

/* A run of other ops becomes one jump to the next, so that skipping it still shows in the count. NULL for a kernel that
 * calls functions. The caller frees it. */
static Op *strip(const Program *program) {
    Op *bones = memory_new(program->op_count, sizeof *bones);
    uint32_t *places = memory_new(program->op_count + 1, sizeof *places), count = 0;
    bool calls = false;
    for (uint32_t i = 0; i < program->op_count; i++) {
        const Op *op = &program->ops[i];
        calls |= op->kind == OP_CONTROL && op->inputs;
        places[i] = count;
        if (is_bone(op))
            bones[count++] = *op;
        else if (op->starts_block || !i)
            bones[count++] = (Op){.kind = OP_BRANCH, .target = i + 1, .source = op->source};
    }
    for (Op *op = bones; op < bones + count; op++) op->target = op->kind == OP_BRANCH ? places[op->target] : 0;
    free(places);
    if (!calls) return bones;
    free(bones);
    return NULL;
}

static uint64_t count_steps(Cluster *cluster, uint64_t number, uint64_t budget) {
    uint64_t steps = 0;
    cluster_start(cluster, number);
    while (steps < budget && warp_run(cluster->blocks[0]->warps, &steps) == RUN_SLICE) {
    }
    return steps;
}

static int by_rarity(const void *a, const void *b) {
    return (((const Kind *)a)->blocks > ((const Kind *)b)->blocks) -
           (((const Kind *)a)->blocks < ((const Kind *)b)->blocks);
}

Census census_take(const Program *program, const Launch *launch) {
    Census census = {0};
    uint64_t blocks = launch_clusters(launch);
    Program skeleton = *program;
    skeleton.ops = blocks <= MAX_BLOCKS ? strip(program) : NULL;
    if (!skeleton.ops) return census;
    Fault ignored;
    Cluster *cluster = cluster_new(&(Grid){.program = &skeleton, .launch = launch}, &ignored);
    Map places = {0};
    LIST(Kind) kinds = {0};
    for (uint64_t number = 0, spent = 0; number < blocks && spent < MAX_OPS; number++) {
        uint64_t steps = count_steps(cluster, number, MAX_OPS / blocks),
                 *place = map_insert(&places, &steps, sizeof steps);
        if (!*place || !kinds.items) {
            LIST_APPEND(kinds, (Kind){number, 0});
            *place = kinds.count;
        }
        kinds.items[*place - 1].blocks++;
        spent += steps;
    }
    if (kinds.count) qsort(kinds.items, kinds.count, sizeof(Kind), by_rarity);
    for (size_t i = 0; i < kinds.count && i < CENSUS_MAX_BLOCKS && kinds.items[i].blocks * COMMON_SHARE < blocks; i++)
        census.numbers[census.count++] = kinds.items[i].example;
    free(kinds.items);
    map_free(&places);
    cluster_free(cluster);
    free(skeleton.ops);
    return census;
}
