/* Random scripts of accesses and barriers, judged by the shadow state and by comparing every pair of accesses. */
#include "tests/evaluator/watched.h"

#include "common/random.h"

/* As in script.cu. */
enum { MOVES = 10, BLOCKS = 2, THREADS = 64, ARENA_BYTES = 1024 };
enum { READ, WRITE, COPY, WAIT_FOR_COPIES, SYNC_WARP, SYNC_HALF_WARP, SYNC_BLOCK };
typedef struct {
    int32_t kind, bytes, shared, padding, offsets[BLOCKS * THREADS], values[BLOCKS * THREADS];
} Move;

enum { SCRIPTS = 400, ALL = BLOCKS * THREADS };

/* How many neighbouring threads each move orders. */
static const int REACH[] = {[SYNC_WARP] = 32, [SYNC_HALF_WARP] = 16, [SYNC_BLOCK] = THREADS};

typedef struct {
    int move, thread;
} Event;

static bool happens_before(const Move *moves, Event first, Event second) {
    int end = first.move;
    if (moves[end].kind == COPY)
        while (end < MOVES && moves[end].kind != WAIT_FOR_COPIES) end++;
    for (int i = end; i < second.move; i++) {
        int reach = REACH[moves[i].kind] ? REACH[moves[i].kind] : 1;
        if (first.thread / reach == second.thread / reach) return true;
    }
    return false;
}

static bool overlap(const Move *moves, Event first, Event second) {
    const Move *a = &moves[first.move], *b = &moves[second.move];
    int32_t x = a->offsets[first.thread], y = b->offsets[second.thread];
    return x >= 0 && x < y + b->bytes && y < x + a->bytes && a->shared == b->shared &&
           (!a->shared || first.thread / THREADS == second.thread / THREADS);
}

/* Compares an access with all that the script has before it, and gives it a value that none of them stored there. */
static bool races(Move *moves, Event event, Event *other) {
    bool found = false, taken[256] = {[0] = true, [DEVICE_POISON] = true};
    for (int i = 0; i < event.move * ALL + event.thread; i++) {
        Event earlier = {i / ALL, i % ALL};
        const Move *move = &moves[earlier.move];
        if (move->kind > COPY || !overlap(moves, earlier, event)) continue;
        if (move->kind == WRITE) taken[move->values[earlier.thread] & 0xff] = true;
        if ((move->kind == READ && moves[event.move].kind == READ) || happens_before(moves, earlier, event)) continue;
        found = true;
        *other = earlier;
    }
    uint32_t byte = 0;
    while (byte < 127 && taken[byte]) byte++;
    moves[event.move].values[event.thread] = (int32_t)(byte * 0x01010101);
    return found;
}

static void draw_accesses(Move *move, Random *random, int usual_space) {
    move->shared = move->kind == COPY || (random_below(random, 8) ? usual_space : !usual_space);
    move->bytes = move->kind == COPY ? 4 << random_below(random, 3) : 1 << random_below(random, 5);
    uint64_t start = random_below(random, 2) * random_below(random, ARENA_BYTES), stride = random_below(random, 4),
             mirror = random_below(random, 2) * random_below(random, ALL), run = 1 << random_below(random, 6),
             sparseness = 1 << random_below(random, 6);
    if (move->kind != READ || random_below(random, 2)) run = 1;
    for (uint64_t thread = 0; thread < ALL; thread++) {
        uint64_t element = start + (stride == 3 ? random_next(random) : stride * ((thread ^ mirror) / run));
        move->offsets[thread] = random_below(random, sparseness) ? -1 : (int32_t)(element * move->bytes % ARENA_BYTES);
    }
}

/* Every access that would race is left out, except that one is kept if `flaw` is not NULL. False if none could be. */
static bool draw_script(Move *moves, Random *random, Event flaw[2]) {
    static const int KINDS[] = {READ,      READ,           READ,       READ,      WRITE,
                                WRITE,     WRITE,          WRITE,      COPY,      WAIT_FOR_COPIES,
                                SYNC_WARP, SYNC_HALF_WARP, SYNC_BLOCK, SYNC_BLOCK};
    int usual_space = (int)random_below(random, 2), flawed_move = 1 + (int)random_below(random, MOVES - 1),
        flawed_thread = (int)random_below(random, ALL);
    for (int i = 0; i < MOVES; i++) moves[i].kind = KINDS[random_below(random, COUNT_OF(KINDS))];
    for (int i = 0; i < MOVES; i++) {
        if (moves[i].kind > COPY) continue;
        draw_accesses(&moves[i], random, usual_space);
        for (int thread = 0; thread < ALL; thread++) {
            Event other;
            if (moves[i].offsets[thread] < 0 || !races(moves, (Event){i, thread}, &other)) continue;
            if (flaw && i * ALL + thread >= flawed_move * ALL + flawed_thread) {
                memcpy(flaw, (Event[]){other, {i, thread}}, 2 * sizeof *flaw);
                flaw = NULL;
            } else
                moves[i].offsets[thread] = -1;
        }
    }
    return !flaw;
}

/* Stores of equal values do not race, so the copies bring only bytes that no store has. */
static bool passes(Random *random) {
    for (size_t i = MOVES * sizeof(Move) / 4; i < RIG_WORDS; i++)
        rig.in->words[i] = ((uint32_t)random_next(random) | 0x80808080) & 0xfefefefe;
    return watched_launch(
        rig_describe(random_below(random, 2) ? "script" : "script_beside_an_mbarrier", BLOCKS, THREADS));
}

TEST(no_race_is_found_where_there_is_none) {
    static Random random = {1};
    for (int i = 0; i < SCRIPTS; i++) {
        draw_script((Move *)rig.in, &random, NULL);
        if (!passes(&random)) fail_msg("script %d: %s", i, rig.fault.message);
    }
}

TEST(one_racing_access_among_hundreds_is_found) {
    static Random random = {2};
    Move *moves = (Move *)rig.in;
    for (int i = 0; i < SCRIPTS; i++) {
        Event flaw[2];
        while (!draw_script(moves, &random, flaw)) {
        }
        if (passes(&random))
            fail_msg("in script %d, move %d of thread %d races with move %d of thread %d", i, flaw[0].move,
                     flaw[0].thread, flaw[1].move, flaw[1].thread);
        assert_string_equal(fault_kind_name(rig.fault.kind), "race");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_race_is_found_where_there_is_none),
        cmocka_unit_test(one_racing_access_among_hundreds_is_found),
    };
    rig_open("script.cu", "H100", false);
    return watched_run_tests(tests, COUNT_OF(tests), true);
}
