#include "evaluator/audit/shadow/history.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_SHIFT = 7, LINE_BYTES = 1 << LINE_SHIFT, UNIT_BYTES = 2 };

/* Enough to write each word once, so that the backlog never outgrows the cells that it stands for. */
enum { BACKLOG_BASE = 4096, BYTES_PER_BACKLOG_ENTRY = 32 };

typedef struct HistoryLine {
    uint64_t written; /* in this epoch: a bit for each unit, and perhaps more */
    uint64_t flying;  /* the targets of cp.async, which no barrier waits for */
    uint32_t round;   /* when it was last touched */
    bool read, in_backlog;
} Line;

typedef struct QuietAccess {
    uint32_t offsets[LANES];
    uint64_t start;
    const Op *op;
    uint32_t time, barrier_time, block;
    Mask mask;
    uint8_t warp, bytes;
    bool reads;
} QuietAccess;

static size_t page_count(const History *history) { return (history->bytes >> HISTORY_PAGE_SHIFT) + 1; }

void history_free(History *history) {
    for (size_t i = 0; history->pages && i < page_count(history); i++) free(history->pages[i]);
    free(history->pages);
    free(history->lines);
    free(history->backlog.items);
    *history = (History){0};
}

void history_open(History *history, uint64_t bytes, uint32_t epoch) {
    if (!history->pages || bytes > history->bytes) {
        history_free(history);
        history->bytes = bytes;
        history->pages = memory_new(page_count(history), sizeof(HistoryPage *));
        history->lines = memory_new((bytes >> LINE_SHIFT) + 1, sizeof(Line));
    }
    history->epoch = epoch;
    history->first_round = ++history->round;
    history->backlog.count = 0;
}

HistoryPage *history_refine(HistoryPage *old, uint32_t shift) {
    size_t count = HISTORY_PAGE_BYTES >> shift;
    HistoryPage *page = memory_new(1, sizeof *page + count * sizeof(Cell));
    page->shift = shift;
    for (size_t i = 0; old && i < count; i++) page->cells[i] = old->cells[i >> (old->shift - shift)];
    free(old);
    return page;
}

/* What the thread knew when it read is forgotten, so any other that a barrier has not settled counts as concurrent. */
static bool may_be_concurrent(const History *history, const QuietAccess *access, const Stamp *earlier,
                              const Stamp *now) {
    return earlier->time >= history->epoch && (earlier->block != now->block || !who_is_thread(earlier->who) ||
                                               (earlier->who != now->who && earlier->time >= access->barrier_time));
}

static void add_read(const History *history, const QuietAccess *access, Stamp reads[2], Stamp now) {
    if (may_be_concurrent(history, access, &reads[0], &now) &&
        (stamps_distance(&reads[0], &now) >= stamps_distance(&reads[1], &now) ||
         !may_be_concurrent(history, access, &reads[1], &now)))
        reads[1] = reads[0];
    reads[0] = now;
}

static void settle(History *history, const Program *program) {
    for (size_t i = 0; i < history->backlog.count; i++) {
        const QuietAccess *access = &history->backlog.items[i];
        EACH_LANE_IN(lane, access->reads ? history_telling_lanes(program->path, access->offsets, access->mask)
                                         : access->mask) {
            Stamp now = {access->time, access->block, false, access->warp * LANES + lane,
                         (uint32_t)(access->op - program->ops)};
            Cell *end;
            for (Cell *cell = history_cells(history, access->start + access->offsets[lane], access->bytes, &end);
                 cell < end; cell++)
                if (access->reads)
                    add_read(history, access, cell->reads, now);
                else
                    *cell = (Cell){.writes = {now}, .reset = now};
        }
    }
    history->backlog.count = 0;
    history->round++;
}

static inline Line *line_of(const History *history, const Access *access, uint32_t lane) {
    Line *line = &history->lines[(access->start + access->offsets[lane]) >> LINE_SHIFT];
    if (line->round == history->round) return line;
    if (line->round < history->first_round) {
        line->written = 0;
        line->read = false;
    }
    line->in_backlog = false;
    line->round = history->round;
    return line;
}

static inline uint64_t units_of(const Access *access, uint32_t lane) {
    return ((1ULL << (access->bytes + UNIT_BYTES - 1) / UNIT_BYTES) - 1)
           << access->offsets[lane] % LINE_BYTES / UNIT_BYTES;
}

/* These two mark the lines as they go. If the access then proves not to be quiet, that costs only time. */
static bool reads_quietly(const History *history, const Access *access, Mask starts) {
    EACH_LANE_IN(lane, starts) {
        Line *line = line_of(history, access, lane);
        if (line->written | line->flying) return false;
        line->read = line->in_backlog = true;
    }
    return true;
}

static bool writes_quietly(const History *history, const Access *access, Mask starts) {
    EACH_LANE_IN(first, starts) {
        Line *line = line_of(history, access, first);
        if (line->read || line->flying) return false;
        Mask later = starts >> first >> 1 << first << 1;
        uint64_t written = line->written, again = 0;
        EACH_LANE_IN(lane, access->mask >> first << first & ((later & -later) - 1)) {
            again |= written & units_of(access, lane);
            written |= units_of(access, lane);
        }
        if (again) return false;
        line->written = written;
        line->in_backlog = true;
    }
    return true;
}

static void defer(History *history, const Access *access, uint32_t time, uint32_t barrier_time) {
    if (history->backlog.count == history->backlog.capacity) {
        history->backlog.capacity = history->backlog.capacity * 2 + LANES;
        history->backlog.items = memory_resize(history->backlog.items, history->backlog.capacity * sizeof(QuietAccess));
    }
    QuietAccess *entry = &history->backlog.items[history->backlog.count++];
    memcpy(entry->offsets, access->offsets, sizeof entry->offsets);
    entry->start = access->start;
    entry->op = access->op;
    entry->time = time;
    entry->block = stamp_block(access->warp->block);
    entry->warp = (uint8_t)access->warp->index;
    entry->barrier_time = barrier_time;
    entry->mask = access->mask;
    entry->bytes = (uint8_t)access->bytes;
    entry->reads = access->kind == ACCESS_READ;
    if (history->backlog.count > BACKLOG_BASE + history->bytes / BYTES_PER_BACKLOG_ENTRY)
        settle(history, access->warp->block->grid->program);
}

bool history_admit(History *history, const Access *access, uint32_t time, uint32_t barrier_time) {
    Mask starts = access->warp->path->run_starts(access->offsets, access->mask, LINE_SHIFT);
    bool reads = access->kind == ACCESS_READ, in_backlog = false;
    if (access->agent == AGENT_THREAD && access->op->memory.order == ORDER_WEAK &&
        (reads ? reads_quietly(history, access, starts)
               : access->kind == ACCESS_WRITE && writes_quietly(history, access, starts))) {
        defer(history, access, time, barrier_time);
        return true;
    }
    EACH_LANE_IN(lane, starts) {
        Line *line = line_of(history, access, lane);
        in_backlog |= line->in_backlog;
        line->read |= reads;
        if (!reads) line->written = UINT64_MAX;
    }
    if (in_backlog) settle(history, access->warp->block->grid->program);
    EACH_LANE_IN(lane, access->kind >= ACCESS_ASYNC_ISSUE ? access->mask : 0) {
        Line *line = line_of(history, access, lane);
        line->flying = access->kind == ACCESS_ASYNC_ISSUE ? line->flying | units_of(access, lane)
                                                          : line->flying & ~units_of(access, lane);
    }
    return false;
}
