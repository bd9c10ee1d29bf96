#include "evaluator/audit/shadow/ordering.h"

#include <stdlib.h>
#include <string.h>

typedef LIST(Tick) Ticks;

static uint32_t tick(Ordering *ordering) { return ++ordering->now; }

static uint32_t number_of(const Block *block) { return (uint32_t)block->number; }

static void drop_view(View *view) {
    for (size_t i = 0; i < VIEW_PARTS; i++) clock_drop(&view->parts[i]);
    *view = (View){0};
}

static void join_view(View *view, const View *other) {
    for (size_t i = 0; i < VIEW_PARTS; i++) clock_join(&view->parts[i], other->parts[i]);
}

static View *view_of(BlockOrder *order, const Warp *warp, uint32_t lane) {
    if (!order->threads) order->threads = memory_new((size_t)warp->block->warp_count * LANES, sizeof(View));
    return &order->threads[warp->index * LANES + lane];
}

static void add_ticks(Clock **clock, Ticks *ticks) {
    clock_add(clock, ticks->items, ticks->count);
    free(ticks->items);
    *ticks = (Ticks){0};
}

void ordering_begin_launch(Ordering *ordering) { tick(ordering); }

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
void ordering_begin_block(Ordering *ordering, BlockOrder *order) { order->barrier_time = tick(ordering); }

void ordering_end_block(BlockOrder *order, const Block *block) {
    if (!order->threads) return;
    for (size_t i = 0; i < (size_t)block->warp_count * LANES; i++) drop_view(&order->threads[i]);
    for (size_t i = 0; i < BARRIERS; i++) {
        drop_view(&order->barriers[i].brought);
        memset(order->barriers[i].passing, 0, sizeof order->barriers[i].passing);
    }
    drop_view(&order->everyone);
    free(order->threads);
    order->threads = NULL;
}

/* Adds what some lanes know to a view that others will share. A write that its own thread has fenced stays released
 * when another thread raises the flag: the PTX model asks for more, but every GPU and much published code agree. */
static void gather_views(View *sum, BlockOrder *order, const Warp *warp, Mask mask) {
    Ticks fenced[2] = {0};
    const View *previous = NULL;
    EACH_LANE_IN(lane, mask) {
        const View *view = view_of(order, warp, lane);
        if (!previous || memcmp(previous->parts, view->parts, sizeof view->parts) != 0) join_view(sum, view);
        previous = view;
        for (Scope scope = SCOPE_BLOCK; scope <= SCOPE_DEVICE; scope++)
            if (view->fenced[scope])
                LIST_APPEND(fenced[scope],
                            (Tick){number_of(warp->block), warp->index * LANES + lane, view->fenced[scope]});
    }
    add_ticks(&sum->parts[VIEW_RELEASED_BLOCK], &fenced[SCOPE_BLOCK]);
    add_ticks(&sum->parts[VIEW_RELEASED_DEVICE], &fenced[SCOPE_DEVICE]);
}

/* `sum` holds all that the lanes knew, so it replaces their views. */
static void share_view(const View *sum, BlockOrder *order, const Warp *warp, Mask mask) {
    EACH_LANE_IN(lane, mask) {
        View *view = view_of(order, warp, lane);
        drop_view(view);
        join_view(view, sum);
    }
}

/* What the barriers and the warp-level meetings have ordered before some lanes. */
static void add_local_order(Clock **clock, const BlockOrder *order, const Warp *warp, Mask mask) {
    const LaneOrder *lanes = &order->warps[warp->index].accesses;
    uint32_t block = number_of(warp->block),
             floor = lanes->all > order->barrier_time ? lanes->all : order->barrier_time;
    Ticks ticks = {0};
    LIST_APPEND(ticks, (Tick){block, CLOCK_WHOLE_BLOCK, order->barrier_time});
    if (lanes->all > order->barrier_time) LIST_APPEND(ticks, (Tick){block, CLOCK_WARPS + warp->index, lanes->all});
    EACH_LANE_IN(lane, mask)
        EACH_LANE(other)
            if (lanes->pairs[lane][other] > floor)
                LIST_APPEND(ticks, (Tick){block, warp->index * LANES + other, lanes->pairs[lane][other]});
    add_ticks(clock, &ticks);
}

static void bring(Ordering *ordering, BlockOrder *order, const Warp *warp, View *brought, Mask mask) {
    Ticks ticks = {0};
    uint32_t time = tick(ordering), block = number_of(warp->block);
    gather_views(brought, order, warp, mask);
    if (mask == warp->live)
        LIST_APPEND(ticks, (Tick){block, CLOCK_WARPS + warp->index, time});
    else
        EACH_LANE_IN(lane, mask) LIST_APPEND(ticks, (Tick){block, warp->index * LANES + lane, time});
    add_ticks(&brought->parts[VIEW_KNOWN], &ticks);
}

void ordering_arrive(Ordering *ordering, BlockOrder *order, const Warp *warp, uint32_t number, Mask mask) {
    bring(ordering, order, warp, &order->barriers[number].brought, mask);
    order->barriers[number].passing[warp->index] |= mask;
}

static void pass_named_barrier(Ordering *ordering, BlockOrder *order, const Block *block, uint32_t number,
                               const Mask *arrived) {
    View *brought = &order->barriers[number].brought;
    Mask *passing = order->barriers[number].passing;
    for (uint32_t i = 0; i < block->warp_count; i++)
        if (arrived[i] & ~passing[i]) bring(ordering, order, &block->warps[i], brought, arrived[i] & ~passing[i]);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        share_view(brought, order, &block->warps[i], arrived[i] & ~passing[i]);
        passing[i] &= ~arrived[i];
    }
    drop_view(brought);
}

void ordering_barrier(Ordering *ordering, BlockOrder *order, const Block *block, uint32_t number, const Mask *arrived) {
    bool whole = true;
    for (uint32_t i = 0; i < block->warp_count; i++)
        whole &= !(block->warps[i].live & ~arrived[i]) && !order->barriers[number].passing[i];
    if (!whole) {
        pass_named_barrier(ordering, order, block, number, arrived);
        return;
    }
    order->barrier_time = tick(ordering);
    for (uint32_t i = 0; order->threads && i < block->warp_count; i++) {
        gather_views(&order->everyone, order, &block->warps[i], ALL_LANES);
        share_view(&(View){0}, order, &block->warps[i], ALL_LANES);
    }
}

static void meet_lanes(LaneOrder *order, Mask lanes, bool whole, uint32_t time) {
    if (whole) {
        order->all = time;
        return;
    }
    uint32_t row[LANES] = {0};
    EACH_LANE_IN(lane, lanes)
        EACH_LANE(other) row[other] = order->pairs[lane][other] > row[other] ? order->pairs[lane][other] : row[other];
    EACH_LANE_IN(lane, lanes) row[lane] = time;
    EACH_LANE_IN(lane, lanes) memcpy(order->pairs[lane], row, sizeof row);
}

void ordering_meet(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask lanes, bool only_reads) {
    LaneOrder *kind = only_reads ? &order->warps[warp->index].reads : &order->warps[warp->index].accesses;
    meet_lanes(kind, lanes, !(warp->live & ~lanes), tick(ordering));
    if (!order->threads) return;
    lanes &= warp->live;
    View sum = {0};
    gather_views(&sum, order, warp, lanes);
    if (!only_reads) share_view(&sum, order, warp, lanes);
    /* What one lane has seen in a flag reaches the others with the value that it sends them. */
    EACH_LANE_IN(lane, only_reads ? lanes : 0) {
        for (ViewPart part = VIEW_SEEN_BLOCK; part <= VIEW_SEEN_DEVICE; part++) {
            clock_drop(&view_of(order, warp, lane)->parts[part]);
            clock_join(&view_of(order, warp, lane)->parts[part], sum.parts[part]);
        }
    }
    drop_view(&sum);
}

static void acquire(BlockOrder *order, const Warp *warp, Mask mask, Scope scope) {
    View before = {0};
    Clock *after = NULL;
    EACH_LANE_IN(lane, mask) {
        View *view = view_of(order, warp, lane);
        if (lane == mask_first(mask) || memcmp(before.parts, view->parts, sizeof view->parts) != 0) {
            drop_view(&before);
            join_view(&before, view);
            clock_drop(&after);
            for (ViewPart part = VIEW_KNOWN; part <= (scope == SCOPE_DEVICE ? VIEW_SEEN_DEVICE : VIEW_SEEN_BLOCK);
                 part++) {
                clock_join(&after, view->parts[part]);
                clock_join(&after, order->everyone.parts[part]);
            }
        }
        clock_drop(&view->parts[VIEW_KNOWN]);
        clock_join(&view->parts[VIEW_KNOWN], after);
    }
    drop_view(&before);
    clock_drop(&after);
}

static void release(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, Scope scope) {
    View sum = {0};
    gather_views(&sum, order, warp, mask);
    Clock **ordered = &sum.parts[VIEW_KNOWN];
    clock_join(ordered, order->everyone.parts[VIEW_KNOWN]);
    add_local_order(ordered, order, warp, mask);
    uint32_t time = tick(ordering);
    EACH_LANE_IN(lane, mask) {
        View *view = view_of(order, warp, lane);
        for (Scope each = SCOPE_BLOCK; each <= scope; each++) {
            clock_drop(&view->parts[VIEW_RELEASED_BLOCK + each]);
            clock_join(&view->parts[VIEW_RELEASED_BLOCK + each], *ordered);
            view->fenced[each] = time;
        }
    }
    drop_view(&sum);
}

static bool acquires(Order order) { return order == ORDER_ACQUIRE || order == ORDER_ACQUIRE_RELEASE; }
static bool releases(Order order) { return order == ORDER_RELEASE || order == ORDER_ACQUIRE_RELEASE; }

void ordering_fence(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, const MemoryForm *form) {
    if (acquires(form->order)) acquire(order, warp, mask, form->scope);
    if (releases(form->order)) release(ordering, order, warp, mask, form->scope);
}

static Release *find_release(Ordering *ordering, const Access *access, uint32_t lane, bool create) {
    uint64_t key[2] = {access->buffer ? access->buffer->allocation.buffer : ~access->warp->block->number,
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
    if (location->writer == number_of(access->warp->block))
        clock_join(&view->parts[acquiring ? VIEW_KNOWN : VIEW_SEEN_BLOCK], location->block);
    if (form->scope == SCOPE_DEVICE)
        clock_join(&view->parts[acquiring ? VIEW_KNOWN : VIEW_SEEN_DEVICE], location->device);
}

/* A store starts a new release sequence, and an atomic continues the one that is there (section 8.9.2). */
static void publish(Ordering *ordering, BlockOrder *order, const Access *access, uint32_t lane) {
    View sum = {0};
    if (order->threads) gather_views(&sum, order, access->warp, 1U << lane);
    for (ViewPart part = VIEW_RELEASED_BLOCK; part <= VIEW_RELEASED_DEVICE; part++)
        clock_join(&sum.parts[part], order->everyone.parts[part]);
    Release *location = find_release(ordering, access, lane, sum.parts[VIEW_RELEASED_BLOCK] != NULL);
    if (location) {
        uint32_t block = number_of(access->warp->block);
        if (access->kind != ACCESS_ATOMIC) clock_drop(&location->device);
        if (access->kind != ACCESS_ATOMIC || location->writer != block) clock_drop(&location->block);
        location->writer = block;
        clock_join(&location->block, sum.parts[VIEW_RELEASED_BLOCK]);
        if (access->op->memory.scope == SCOPE_DEVICE) clock_join(&location->device, sum.parts[VIEW_RELEASED_DEVICE]);
    }
    drop_view(&sum);
}

void ordering_strong_access(Ordering *ordering, BlockOrder *order, const Access *access) {
    const Op *op = access->op;
    bool writes = access->kind != ACCESS_READ, reads = op->outputs && (op->result_used || acquires(op->memory.order));
    if (writes && releases(op->memory.order)) release(ordering, order, access->warp, access->mask, op->memory.scope);
    tick(ordering);
    if (!order->threads && !ordering->releases.count) return;
    EACH_LANE_IN(lane, access->mask) {
        const Release *location = reads ? find_release(ordering, access, lane, false) : NULL;
        if (location) observe(location, order, access, lane);
        if (writes) publish(ordering, order, access, lane);
    }
}

bool ordering_by_clocks(const BlockOrder *order, const Stamp *earlier, uint32_t thread, bool uncached) {
    for (ViewPart part = VIEW_KNOWN; part <= (uncached ? VIEW_SEEN_DEVICE : VIEW_KNOWN); part++)
        if (earlier->time < clock_time(order->threads[thread].parts[part], earlier->block, earlier->thread) ||
            earlier->time < clock_time(order->everyone.parts[part], earlier->block, earlier->thread))
            return true;
    return false;
}
