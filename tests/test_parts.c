/* The checker's own parts, the map and the schedule, each against a plain model of it. */
#include "measure/schedule.h"
#include "support.h"
#include "util/map.h"

#include "worker/pattern.h"
#include "worker/shadow.h"
#include <math.h>

#include <sys/mman.h>

/* The worker's own takes this from its job. */
void *harness_map(uint64_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
}

TEST(the_shadow_refuses_exactly_the_ranges_that_overlap)
{
    enum { GRANULES = 1 << 12, LEAF_EDGE = 8 << 21 };
    const uint64_t base = 0x10000010, window = base + LEAF_EDGE - 8 * GRANULES / 2;
    shadow_create(base, UINT64_C(1) << 30, 8);
    uint64_t seed = 1, refused = 0;
    for (int round = 0; round < 3000; round++) {
        uint64_t first[2], bytes[2];
        for (int i = 0; i < 2; i++) {
            first[i] = window + 8 * random_between(&seed, 0, GRANULES);
            bytes[i] = random_between(&seed, 1, UINT64_C(8) << round % 12);
        }
        bool overlap = first[0] < first[1] + bytes[1] && first[1] < first[0] + bytes[0];
        assert_true(shadow_claim(first[0], bytes[0]));
        assert_int_equal(shadow_claim(first[1], bytes[1]), !overlap);
        shadow_release(first[1], bytes[1]);
        shadow_release(first[0], bytes[0]);
        refused += overlap;
    }
    assert_in_range(refused, 100, 2900);
}

TEST(the_shadow_sees_a_byte_inside_a_block_of_many_gigabytes)
{
    const uint64_t gib = UINT64_C(1) << 30;
    shadow_create(0, 1024 * gib, 16);
    assert_true(shadow_claim(16, 40 * gib));
    shadow_release(16, 40 * gib);
    assert_true(shadow_claim(20 * gib, 1));
    shadow_release(20 * gib, 1);
    assert_true(shadow_claim(16, 40 * gib));
    assert_true(shadow_claim(40 * gib + 16, 1));
    assert_false(shadow_claim(30 * gib, 1));
}

TEST(a_pattern_names_the_first_byte_that_changed)
{
    unsigned char room[3000];
    uint64_t seed = 2;
    for (uint32_t block = 0; block < 2000; block++) {
        unsigned char *payload = room + block % 16;
        size_t size = random_between(&seed, 1, 2900), kept = random_between(&seed, 0, size),
               at = random_between(&seed, 0, size - 1);
        struct pattern pattern = pattern_for(block);
        payload[size] = 7;
        pattern_write(pattern, payload, kept, 0);
        pattern_write(pattern, payload, size, kept);
        assert_int_equal(payload[size], 7);
        assert_int_equal(pattern_compare(pattern, payload, size, 0, size), PATTERN_INTACT);
        payload[at] ^= (unsigned char)(1 << block % 8);
        assert_int_equal(pattern_compare(pattern, payload, size, 0, size), at);
        assert_int_equal(pattern_compare(pattern, payload, size, 0, at), PATTERN_INTACT);
        assert_int_equal(pattern_compare(pattern, payload, size, at + 1, size), PATTERN_INTACT);
    }
}

TEST(a_pattern_differs_from_its_neighbours_and_from_itself_moved)
{
    unsigned char payload[64];
    pattern_write(pattern_for(5), payload, sizeof payload, 0);
    assert_in_range(pattern_compare(pattern_for(6), payload, 64, 0, 64), 0, 7);
    assert_in_range(pattern_compare(pattern_for(5), payload + 8, 56, 0, 56), 0, 7);
}

TEST(a_huge_block_has_a_pattern_at_its_ends_alone)
{
    size_t size = PATTERN_WHOLE_MAX + 1;
    unsigned char *payload = harness_map(size);
    pattern_write(pattern_for(1), payload, size, 0);
    assert_int_equal(pattern_compare((struct pattern){0}, payload + PATTERN_END, 4096, 0, 4096),
                     PATTERN_INTACT);
    payload[size / 2] = 1;
    assert_int_equal(pattern_compare(pattern_for(1), payload, size, 0, size), PATTERN_INTACT);
    payload[size - 1] ^= 1;
    assert_int_equal(pattern_compare(pattern_for(1), payload, size, 0, size), size - 1);
}

TEST(the_map_agrees_with_an_array_as_it_grows_and_shrinks)
{
    enum { KEYS = 50000 };
    g_autofree uint64_t *values = g_new0(uint64_t, KEYS + 1);
    struct map map;
    map_init(&map);
    uint64_t seed = 3, count = 0;
    for (uint64_t step = 1; step < 400000; step++) {
        uint64_t key = random_between(&seed, 1, MIN(step, KEYS));
        struct map_cell *cell = map_find(&map, key << 12);
        assert_int_equal(cell->key ? cell->value : 0, values[key]);
        count += values[key] ? UINT64_MAX : 1;
        values[key] ? map_remove(&map, cell) : map_fill(&map, cell, key << 12, step);
        values[key] = values[key] ? 0 : step;
    }
    assert_int_equal(map.count, count);
    map_clear(&map);
}

/* The rounds that an allocator gets if each costs `round_secs` and its standing stays as given. */
static unsigned count_rounds(struct timing timing, struct standing standing, double round_secs)
{
    standing.has_valid_trace = true;
    for (; schedule_wish(&timing, &standing) == WISH_MORE; standing.rounds++)
        standing.spent_secs += round_secs;
    return standing.rounds;
}

TEST(rounds_go_on_until_precision_or_the_budget)
{
    struct timing usual = {.extent = TIME_UNTIL_PRECISE, .budget_secs = 1}, whole = usual;
    whole.extent = TIME_WHOLE_BUDGET;
    struct standing precise = {.is_valid = true, .interval_factor = 1.01}, noisy = precise,
                    paired = precise;
    noisy.interval_factor = 1.2;
    paired.rivals = 1;
    assert_int_equal(count_rounds(usual, precise, 0.0625), 3);
    assert_int_equal(count_rounds(usual, paired, 0.0625), 8);
    assert_int_equal(count_rounds(usual, noisy, 0.0625), 16);
    assert_int_equal(count_rounds(whole, precise, 0.0625), 16);
    assert_int_equal(count_rounds(whole, precise, 5), 3);
    assert_int_equal(count_rounds(whole, precise, 1e-6), 200);
    assert_int_equal(count_rounds(whole, (struct standing){.interval_factor = NAN}, 0.0625), 3);
}

TEST(a_grade_gets_the_rounds_that_its_index_needs)
{
    struct timing grading = {
        .extent = TIME_UNTIL_PRECISE, .purpose = FOR_GRADES, .budget_secs = 0.2};
    assert_int_equal(
        count_rounds(grading, (struct standing){.is_valid = true, .doubt_points = 1.5}, 1), 30);
    assert_int_equal(
        count_rounds(grading, (struct standing){.is_valid = true, .doubt_points = 0.5}, 0.1), 6);
    assert_int_equal(
        count_rounds(grading, (struct standing){.is_valid = true, .doubt_points = 0.5}, 1), 4);
    assert_int_equal(count_rounds(grading, (struct standing){.is_valid = true}, 1), 3);
    assert_int_equal(
        count_rounds(grading,
                     (struct standing){.is_valid = true, .rounds = 1, .times_top_speed = 4}, 1),
        1);
    assert_int_equal(count_rounds(grading, (struct standing){.is_valid = false}, 1), 0);
}

TEST(an_allocator_with_budget_left_follows_its_rivals)
{
    struct timing timing = {.extent = TIME_WHOLE_BUDGET, .budget_secs = 1};
    struct standing standing = {
        .rounds = 4, .rivals = 1, .spent_secs = 0.9, .has_valid_trace = true, .is_valid = true};
    assert_int_equal(schedule_wish(&timing, &standing), WISH_FOLLOW);
    standing.spent_secs = 1.1;
    assert_int_equal(schedule_wish(&timing, &standing), WISH_STOP);
}

TEST(every_allocator_goes_first_equally_often)
{
    unsigned firsts[5] = {0};
    for (unsigned round = 0; round < 5; round++)
        for (unsigned trace = 0; trace < 11; trace++) {
            unsigned seen = 0;
            for (unsigned place = 0; place < 5; place++)
                seen |= 1u << schedule_order(place, round, trace, 5);
            assert_int_equal(seen, 31);
            firsts[schedule_order(0, round, trace, 5)]++;
        }
    for (int i = 0; i < 5; i++)
        assert_int_equal(firsts[i], 11);
}

TEST(a_share_has_turns_only_for_rivals_and_passes_only_for_the_quick)
{
    struct timing timing = {.budget_secs = 1};
    struct share slow = schedule_share(&timing, 2e8, 1), quick = schedule_share(&timing, 1e5, 1),
                 alone = schedule_share(&timing, 1, 0);
    assert_true(slow.turns == 1 && slow.passes == 1);
    assert_true(quick.turns == SCHEDULE_MAX_TURNS && quick.passes == 13);
    assert_true(alone.turns == 1 && alone.passes == 101);
}

TEST(the_build_refuses_an_include_from_a_layer_above)
{
    run(0, "mkdir copy; cp -r $SOURCE/{CMakeLists.txt,cmake,harness,allocators,include,docs} copy; "
           "cd copy\n"
           "cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug >/dev/null; make -s -C build util");
    const char *add =
        "cd copy; echo '#include \"%s\"' >harness/util/list.c; make -s -C build util 2>&1";
    run(2, add, "trace/op.h");
    assert_stdout_has("trace/op.h");
    run(2, add, "../trace/op.h");
    assert_stdout_has("list.c:1:#include");
}
