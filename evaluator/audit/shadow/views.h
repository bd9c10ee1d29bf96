/* What threads know of each other, and how they pool it. Private to the files behind ordering.h. */
#pragma once

#include "evaluator/audit/shadow/ordering.h"

static inline uint32_t ordering_tick(Ordering *ordering) { return ++ordering->now; }

View *view_of(BlockOrder *order, const Warp *warp, uint32_t lane);
void view_drop(View *view);
void view_join(View *view, const View *other);

/* Adds what some lanes know to a view that others will share. */
void view_gather(View *sum, BlockOrder *order, const Warp *warp, Mask mask);
/* Likewise, with all that the lanes have done themselves. */
void view_bring(Ordering *ordering, BlockOrder *order, const Warp *warp, View *brought, Mask mask);
/* Adds what the barriers and the warp-level meetings have ordered before some lanes. */
void view_add_local_order(Clock **clock, const BlockOrder *order, const Warp *warp, Mask mask);

/* Replaces the lanes' views with one that holds all that they knew. */
void view_share(const View *sum, BlockOrder *order, const Warp *warp, Mask mask);
/* Adds to the lanes' views. */
void view_teach(const View *news, BlockOrder *order, const Warp *warp, Mask mask);
