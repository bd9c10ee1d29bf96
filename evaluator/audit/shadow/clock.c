#include "evaluator/audit/shadow/clock.h"

#include "common/memory.h"

#include <stdlib.h>

struct Clock {
    size_t references, count;
    Tick ticks[]; /* by block, then by `who` */
};

static uint64_t key_of(const Tick *tick) { return (uint64_t)tick->block << 32 | tick->who; }

void clock_drop(Clock **clock) {
    if (*clock && !--(*clock)->references) free(*clock);
    *clock = NULL;
}

void clock_assign(Clock **clock, Clock *other) {
    if (other) other->references++;
    clock_drop(clock);
    *clock = other;
}

/* Says which side had anything that the other lacked. */
static Clock *merge(const Clock *left, const Tick *b, size_t b_count, bool *left_adds, bool *right_adds) {
    const Tick *a = left ? left->ticks : b;
    size_t a_count = left ? left->count : 0, i = 0, j = 0;
    Clock *merged = memory_resize(NULL, sizeof *merged + (a_count + b_count) * sizeof(Tick));
    merged->references = 1;
    merged->count = 0;
    while (i < a_count || j < b_count) {
        uint64_t a_key = i < a_count ? key_of(&a[i]) : UINT64_MAX, b_key = j < b_count ? key_of(&b[j]) : UINT64_MAX;
        bool from_left = a_key < b_key || (a_key == b_key && a[i].time > b[j].time);
        *left_adds |= from_left;
        *right_adds |= !from_left && (a_key != b_key || a[i].time != b[j].time);
        merged->ticks[merged->count++] = from_left ? a[i] : b[j];
        i += a_key <= b_key;
        j += b_key <= a_key;
    }
    return merged;
}

void clock_join(Clock **clock, Clock *other) {
    if (!other || other == *clock) return;
    bool left_adds = false, right_adds = false;
    Clock *merged = *clock ? merge(*clock, other->ticks, other->count, &left_adds, &right_adds) : NULL;
    if (!left_adds)
        clock_assign(clock, other);
    else if (right_adds)
        clock_assign(clock, merged);
    clock_drop(&merged);
}

static int by_key(const void *a, const void *b) { return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b)); }

void clock_add(Clock **clock, Tick *ticks, size_t count) {
    if (!count) return;
    qsort(ticks, count, sizeof *ticks, by_key);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || key_of(&ticks[kept - 1]) != key_of(&ticks[i]))
            ticks[kept++] = ticks[i];
        else if (ticks[i].time > ticks[kept - 1].time)
            ticks[kept - 1].time = ticks[i].time;
    }
    bool left_adds = false, right_adds = false;
    Clock *merged = merge(*clock, ticks, kept, &left_adds, &right_adds);
    clock_drop(clock);
    *clock = merged;
}

/* The first entry at or after this one, or the end. */
static const Tick *seek(const Clock *clock, uint32_t block, uint32_t who) {
    const Tick *first = clock->ticks;
    uint64_t key = key_of(&(Tick){block, who, 0});
    for (size_t count = clock->count; count;) {
        size_t half = count / 2;
        bool beyond = key_of(first + half) < key;
        first += beyond ? half + 1 : 0;
        count = beyond ? count - half - 1 : half;
    }
    return first;
}

uint32_t clock_time(const Clock *clock, uint32_t block, uint32_t who, bool of_read) {
    const uint32_t whos[] = {who, WHO_WARPS + who / 32, WHO_BLOCK, WHO_WARP_READS + who / 32};
    size_t count = !clock ? 0 : who_is_thread(who) ? 3U + of_read : 1;
    uint32_t latest = 0;
    for (size_t i = 0; i < count; i++) {
        const Tick *found = seek(clock, block, whos[i]);
        if (found < clock->ticks + clock->count && found->block == block && found->who == whos[i] &&
            found->time > latest)
            latest = found->time;
    }
    return latest;
}

bool clock_knows_of(const Clock *clock, uint32_t block) {
    const Tick *found = clock ? seek(clock, block, 0) : NULL;
    return found && found < clock->ticks + clock->count && found->block == block;
}
