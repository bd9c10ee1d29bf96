/* The order that comes from mbarriers, the cluster's barrier, and waiting for a group of bulk copies or of products.
 * An arrival always releases and a wait always acquires, whatever their modifiers say. */
#include "evaluator/audit/shadow/views.h"

#include <stdlib.h>

static size_t number_of(BlockOrder *home, Gate gate) {
    uint64_t *number = map_insert(&home->gate_numbers, &gate.offset, sizeof gate.offset);
    if (!*number) {
        LIST_APPEND(home->gates, (GateOrder){0});
        *number = home->gates.count;
    }
    return *number - 1;
}

static GateOrder *order_of(BlockOrder *home, Gate gate) {
    size_t number = number_of(home, gate);
    return &home->gates.items[number];
}

uint32_t ordering_gate_agent(BlockOrder *home, Gate gate) {
    return WHO_GATES + (uint32_t)(number_of(home, gate) % (WHO_AGENTS_END - WHO_GATES));
}

void ordering_signal(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, BlockOrder *home, Gate gate) {
    View *brought = &order_of(home, gate)->brought;
    view_bring(ordering, order, warp, brought, mask);
    view_join(brought, &order->everyone);
    view_add_local_order(&brought->parts[VIEW_KNOWN], order, warp, mask);
}

void ordering_open(Ordering *ordering, BlockOrder *home, Gate gate) {
    GateOrder *order = order_of(home, gate);
    Tick copies = {stamp_block(gate.block), ordering_gate_agent(home, gate), ordering_tick(ordering)};
    clock_add(&order->brought.parts[VIEW_KNOWN], &copies, 1);
    for (size_t part = 0; part < VIEW_PARTS; part++)
        clock_assign(&order->opened.parts[part], order->brought.parts[part]);
}

void ordering_pass(BlockOrder *order, const Warp *warp, Mask mask, BlockOrder *home, Gate gate) {
    view_teach(&order_of(home, gate)->opened, order, warp, mask);
}

static Groups *groups_of(BlockOrder *order, const Block *block, Agent agent, uint32_t index) {
    size_t threads = (size_t)block->warp_count * LANES;
    if (!order->groups) order->groups = memory_new(threads + block->warp_count, sizeof(Groups));
    return &order->groups[agent == AGENT_TENSOR ? threads + index : index];
}

static void close_group(Groups *groups, uint32_t time) { groups->times[groups->count++ % GROUPS_KEPT] = time; }

void ordering_commit(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, Agent agent) {
    uint32_t time = ordering_tick(ordering);
    if (agent == AGENT_TENSOR)
        close_group(groups_of(order, warp->block, agent, warp->index), time);
    else
        EACH_LANE_IN(lane, mask) close_group(groups_of(order, warp->block, agent, warp->index * LANES + lane), time);
}

/* When the last of the first `count` groups was closed; or a later one, if that is forgotten. */
static uint32_t closing_time(const Groups *groups, uint32_t count) { return groups->times[(count - 1) % GROUPS_KEPT]; }

static void learn(BlockOrder *order, const Warp *warp, Mask mask, Tick *ticks, size_t count) {
    View news = {0};
    clock_add(&news.parts[VIEW_KNOWN], ticks, count);
    view_teach(&news, order, warp, mask);
    view_drop(&news);
}

static void drain_products(BlockOrder *order, const Warp *warp, Mask mask, uint32_t spared) {
    const Block *block = warp->block;
    uint32_t first = warp->index / WARPGROUP_WARPS * WARPGROUP_WARPS;
    Tick ticks[WARPGROUP_WARPS];
    size_t count = 0;
    for (uint32_t i = first; warp->product_groups > spared && i < first + WARPGROUP_WARPS && i < block->warp_count; i++)
        ticks[count++] = (Tick){stamp_block(block), WHO_PRODUCTS + i,
                                closing_time(groups_of(order, block, AGENT_TENSOR, i), warp->product_groups - spared)};
    learn(order, warp, mask, ticks, count);
}

void ordering_drain(BlockOrder *order, const Warp *warp, Mask mask, Agent agent, uint32_t spared, bool only_reads) {
    if (agent == AGENT_TENSOR) {
        drain_products(order, warp, mask, spared);
        return;
    }
    EACH_LANE_IN(lane, mask) {
        uint32_t thread = warp->index * LANES + lane, block = stamp_block(warp->block);
        const Groups *groups = groups_of(order, warp->block, agent, thread);
        if (groups->count <= spared) continue;
        uint32_t time = closing_time(groups, groups->count - spared);
        Tick ticks[] = {{block, WHO_BULK_READS + thread, time}, {block, WHO_BULK_WRITES + thread, time}};
        learn(order, warp, 1U << lane, ticks, only_reads ? 1 : 2);
    }
}

void ordering_drop_gates(BlockOrder *order) {
    for (size_t i = 0; i < order->gates.count; i++) {
        view_drop(&order->gates.items[i].brought);
        view_drop(&order->gates.items[i].opened);
    }
    free(order->gates.items);
    order->gates = (__typeof__(order->gates)){0};
    map_free(&order->gate_numbers);
    free(order->groups);
    order->groups = NULL;
}
