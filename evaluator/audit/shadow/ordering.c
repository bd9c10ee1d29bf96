#include "evaluator/audit/shadow/ordering.h"

#include "evaluator/audit/shadow/views.h"

#include <stdlib.h>
#include <string.h>

void ordering_begin_launch(Ordering *ordering) { ordering_tick(ordering); }

void ordering_end_launch(Ordering *ordering) {
    for (size_t i = 0; i < ordering->releases.count; i++) {
        clock_drop(&ordering->releases.items[i].device);
        clock_drop(&ordering->releases.items[i].block);
    }
    free(ordering->releases.items);
    map_free(&ordering->locations);
    *ordering = (Ordering){.now = ordering->now};
}

/* The times that an earlier block left are all older than this one's accesses, so they need no clearing. */
void ordering_begin_block(Ordering *ordering, BlockOrder *order) { order->barrier_time = ordering_tick(ordering); }

void ordering_end_block(BlockOrder *order, const Block *block) {
    ordering_drop_gates(order);
    if (!order->threads) return;
    for (size_t i = 0; i < (size_t)block->warp_count * LANES; i++) view_drop(&order->threads[i]);
    for (size_t i = 0; i < BARRIERS; i++) {
        view_drop(&order->barriers[i].brought);
        memset(order->barriers[i].passing, 0, sizeof order->barriers[i].passing);
    }
    view_drop(&order->everyone);
    free(order->threads);
    order->threads = NULL;
}

void ordering_arrive(Ordering *ordering, BlockOrder *order, const Warp *warp, uint32_t number, Mask mask) {
    view_bring(ordering, order, warp, &order->barriers[number].brought, mask);
    order->barriers[number].passing[warp->index] |= mask;
}

static void pass_named_barrier(Ordering *ordering, BlockOrder *order, const Block *block, uint32_t number,
                               const Mask *arrived) {
    View *brought = &order->barriers[number].brought;
    Mask *passing = order->barriers[number].passing;
    for (uint32_t i = 0; i < block->warp_count; i++)
        if (arrived[i] & ~passing[i]) view_bring(ordering, order, &block->warps[i], brought, arrived[i] & ~passing[i]);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        view_share(brought, order, &block->warps[i], arrived[i] & ~passing[i]);
        passing[i] &= ~arrived[i];
    }
    view_drop(brought);
}

void ordering_barrier(Ordering *ordering, BlockOrder *order, const Block *block, uint32_t number, const Mask *arrived) {
    bool whole = true;
    for (uint32_t i = 0; i < block->warp_count; i++)
        whole &= !(block->warps[i].live & ~arrived[i]) && !order->barriers[number].passing[i];
    if (!whole) {
        pass_named_barrier(ordering, order, block, number, arrived);
        return;
    }
    order->barrier_time = ordering_tick(ordering);
    for (uint32_t i = 0; order->threads && i < block->warp_count; i++) {
        view_gather(&order->everyone, order, &block->warps[i], ALL_LANES);
        view_share(&(View){0}, order, &block->warps[i], ALL_LANES);
    }
}

static void meet_lanes(LaneOrder *order, Mask lanes, bool whole, uint32_t time) {
    if (whole) {
        order->all = time;
        return;
    }
    uint32_t row[LANES] = {0};
    order->latest_pair = time;
    EACH_LANE_IN(lane, lanes)
        EACH_LANE(other) row[other] = order->pairs[lane][other] > row[other] ? order->pairs[lane][other] : row[other];
    EACH_LANE_IN(lane, lanes) row[lane] = time;
    EACH_LANE_IN(lane, lanes) memcpy(order->pairs[lane], row, sizeof row);
}

void ordering_meet(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask lanes, bool only_reads) {
    LaneOrder *kind = only_reads ? &order->warps[warp->index].reads : &order->warps[warp->index].accesses;
    meet_lanes(kind, lanes, !(warp->live & ~lanes), ordering_tick(ordering));
    if (!order->threads) return;
    lanes &= warp->live;
    View sum = {0};
    view_gather(&sum, order, warp, lanes);
    if (!only_reads) view_share(&sum, order, warp, lanes);
    /* What one lane has seen in a flag, or acquired, reaches the others with the value that it sends them. */
    EACH_LANE_IN(lane, only_reads ? lanes : 0) {
        for (ViewPart part = VIEW_KNOWN; part <= VIEW_SEEN_DEVICE; part++)
            clock_assign(&view_of(order, warp, lane)->parts[part], sum.parts[part]);
    }
    view_drop(&sum);
}

static void acquire(BlockOrder *order, const Warp *warp, Mask mask, Scope scope) {
    View before = {0};
    Clock *after = NULL;
    EACH_LANE_IN(lane, mask) {
        View *view = view_of(order, warp, lane);
        if (lane == mask_first(mask) || memcmp(before.parts, view->parts, sizeof view->parts) != 0) {
            view_drop(&before);
            view_join(&before, view);
            clock_drop(&after);
            for (ViewPart part = VIEW_KNOWN; part <= (scope == SCOPE_DEVICE ? VIEW_SEEN_DEVICE : VIEW_SEEN_BLOCK);
                 part++) {
                clock_join(&after, view->parts[part]);
                clock_join(&after, order->everyone.parts[part]);
            }
        }
        clock_assign(&view->parts[VIEW_KNOWN], after);
    }
    view_drop(&before);
    clock_drop(&after);
}

static void release(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, Scope scope) {
    View sum = {0};
    view_gather(&sum, order, warp, mask);
    Clock **ordered = &sum.parts[VIEW_KNOWN];
    clock_join(ordered, order->everyone.parts[VIEW_KNOWN]);
    view_add_local_order(ordered, order, warp, mask);
    uint32_t time = ordering_tick(ordering);
    EACH_LANE_IN(lane, mask) {
        View *view = view_of(order, warp, lane);
        for (Scope each = SCOPE_BLOCK; each <= scope; each++) {
            clock_assign(&view->parts[VIEW_RELEASED_BLOCK + each], *ordered);
            view->fenced[each] = time;
        }
    }
    view_drop(&sum);
}

static bool acquires(Order order) { return order == ORDER_ACQUIRE || order == ORDER_ACQUIRE_RELEASE; }
static bool releases(Order order) { return order == ORDER_RELEASE || order == ORDER_ACQUIRE_RELEASE; }

/* Clocks have only two scopes, so a cluster of several blocks counts as the device. */
static Scope reach(const Warp *warp, const MemoryForm *form) {
    return form->scope != SCOPE_CLUSTER ? form->scope : warp->block->cluster->size > 1 ? SCOPE_DEVICE : SCOPE_BLOCK;
}

void ordering_fence(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, const MemoryForm *form) {
    if (form->async_proxy) order->proxy_time = ordering_tick(ordering);
    if (acquires(form->order)) acquire(order, warp, mask, reach(warp, form));
    if (releases(form->order)) release(ordering, order, warp, mask, reach(warp, form));
}

static Release *find_release(Ordering *ordering, const Access *access, uint32_t lane, bool create) {
    uint64_t key[2] = {access->buffer ? access->buffer->allocation.buffer : ~access->owner->number,
                       access->start + access->offsets[lane]};
    uint64_t *index =
        create ? map_insert(&ordering->locations, key, sizeof key) : map_find(&ordering->locations, key, sizeof key);
    if (index && !*index) {
        LIST_APPEND(ordering->releases, (Release){0});
        *index = ordering->releases.count;
    }
    return index ? &ordering->releases.items[*index - 1] : NULL;
}

static void observe(const Release *location, BlockOrder *order, const Access *access, uint32_t lane) {
    const MemoryForm *form = &access->op->memory;
    View *view = view_of(order, access->warp, lane);
    bool acquiring = acquires(form->order);
    if (location->writer == stamp_block(access->warp->block))
        clock_join(&view->parts[acquiring ? VIEW_KNOWN : VIEW_SEEN_BLOCK], location->block);
    if (reach(access->warp, form) == SCOPE_DEVICE)
        clock_join(&view->parts[acquiring ? VIEW_KNOWN : VIEW_SEEN_DEVICE], location->device);
}

/* A store starts a new release sequence, and an atomic continues the one that is there (section 8.9.2). */
static void publish(Ordering *ordering, BlockOrder *order, const Access *access, uint32_t lane) {
    View sum = {0};
    if (order->threads) view_gather(&sum, order, access->warp, 1U << lane);
    for (ViewPart part = VIEW_RELEASED_BLOCK; part <= VIEW_RELEASED_DEVICE; part++)
        clock_join(&sum.parts[part], order->everyone.parts[part]);
    Release *location = find_release(ordering, access, lane, sum.parts[VIEW_RELEASED_BLOCK] != NULL);
    if (location) {
        uint32_t block = stamp_block(access->warp->block);
        if (access->kind != ACCESS_ATOMIC) clock_drop(&location->device);
        if (access->kind != ACCESS_ATOMIC || location->writer != block) clock_drop(&location->block);
        location->writer = block;
        clock_join(&location->block, sum.parts[VIEW_RELEASED_BLOCK]);
        if (reach(access->warp, &access->op->memory) == SCOPE_DEVICE)
            clock_join(&location->device, sum.parts[VIEW_RELEASED_DEVICE]);
    }
    view_drop(&sum);
}

void ordering_strong_access(Ordering *ordering, BlockOrder *order, const Access *access) {
    const Op *op = access->op;
    bool writes = access->kind != ACCESS_READ, reads = op->outputs && (op->result_used || acquires(op->memory.order));
    if (writes && releases(op->memory.order))
        release(ordering, order, access->warp, access->mask, reach(access->warp, &op->memory));
    ordering_tick(ordering);
    if (!order->threads && !ordering->releases.count) return;
    EACH_LANE_IN(lane, access->mask) {
        const Release *location = reads ? find_release(ordering, access, lane, false) : NULL;
        if (location) observe(location, order, access, lane);
        if (writes) publish(ordering, order, access, lane);
    }
}

static uint32_t known_time(const Viewpoint *from, ViewPart part, const Stamp *earlier, bool was_read) {
    uint32_t own = clock_time(from->order->threads[from->thread].parts[part], earlier->block, earlier->who, was_read);
    uint32_t common = clock_time(from->order->everyone.parts[part], earlier->block, earlier->who, was_read);
    return own > common ? own : common;
}

bool ordering_by_clocks(Viewpoint *from, const Stamp *earlier, bool was_read) {
    const Clock *known = from->order->threads[from->thread].parts[VIEW_KNOWN];
    uint64_t key = (uint64_t)earlier->block << 32 | (earlier->who + 1U) << 1 | was_read;
    Answer *answer = &from->answers[was_read ? 1 + earlier->who % (COUNT_OF(from->answers) - 1) : 0];
    if (answer->key != key || answer->known != known) {
        answer->known = known;
        answer->key = key;
        answer->time = known_time(from, VIEW_KNOWN, earlier, was_read);
    }
    return earlier->time < answer->time ||
           (from->uncached && (earlier->time < known_time(from, VIEW_SEEN_BLOCK, earlier, was_read) ||
                               earlier->time < known_time(from, VIEW_SEEN_DEVICE, earlier, was_read)));
}

Clock *ordering_known_to_any(const BlockOrder *order, const Block *block) {
    Clock *known = NULL;
    clock_assign(&known, order->everyone.parts[VIEW_KNOWN]);
    for (size_t i = 0; order->threads && i < (size_t)block->warp_count * LANES; i++)
        if (!i || order->threads[i].parts[VIEW_KNOWN] != order->threads[i - 1].parts[VIEW_KNOWN])
            clock_join(&known, order->threads[i].parts[VIEW_KNOWN]);
    return known;
}

bool ordering_knows_of(const BlockOrder *order, uint32_t thread, const Block *other) {
    return order->threads && (clock_knows_of(order->threads[thread].parts[VIEW_KNOWN], stamp_block(other)) ||
                              clock_knows_of(order->everyone.parts[VIEW_KNOWN], stamp_block(other)));
}
