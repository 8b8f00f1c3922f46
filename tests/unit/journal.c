/* The journal's arithmetic, at times that a test cannot wait for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/units.h"
#include "journal/bitpack.h"
#include "journal/decode.h"
#include "journal/gc_clock.h"

#define YEAR (TR_SECOND * 365 * 86400)
#define HALF (1U << 31)
#define ANCHOR(ns) tr_word(0, 0, TR_WORD_ANCHOR), ns, 0, HALF

static tr_batch batch;
static const tr_event *const seen = batch.events;
static size_t seen_count;
static tr_run counts;

/* With one phase and one counter, at half a nanosecond a tick. Returns the damaged parts. */
static uint64_t decode(const uint64_t *words, size_t count)
{
    tr_trace trace = {0};
    tr_define_phase(&trace, &(tr_phase_def){.name = "A"});
    tr_define_metric(&trace, &(tr_metric_def){.name = "n"});
    tr_chunk_view chunk = {.words = words, .count = (uint32_t)count};
    counts = (tr_run){0};
    seen_count = tr_decode(&chunk, &(tr_position){0}, &trace, &batch, &counts);
    tr_trace_free(&trace);
    return counts.damaged_parts;
}

static void ticks_count_from_those_of_the_anchor(void **state)
{
    (void)state;
    const uint64_t words[] = {
        tr_word(5000, 0, TR_WORD_ANCHOR), 1000, 0, HALF, tr_word(4999, 0, TR_WORD_BEGIN),
        tr_word(5200, 0, TR_WORD_END)};
    assert_int_equal(decode(words, TR_COUNT(words)), 0);
    assert_true(seen[0].ns == 1000 && seen[1].ns == 1100);
}

static void a_kind_of_a_later_format_is_skipped_and_counted(void **state)
{
    (void)state;
    const uint64_t words[] = {ANCHOR(0),
                              tr_word(2, 77, TR_WORD_OTHER),
                              UINT64_C(2) << 32 | 999,
                              5,
                              5,
                              tr_word(4, 0, TR_WORD_OTHER),
                              TR_STRAY_END};
    assert_int_equal(decode(words, TR_COUNT(words)), 0);
    assert_true(seen_count == 1 && seen[0].kind == TR_STRAY_END && counts.skipped_records == 1);
}

static void a_time_that_goes_back_is_held_and_later_ones_are_kept(void **state)
{
    (void)state;
    const uint64_t words[] = {ANCHOR(1000), tr_word(200, 0, TR_WORD_BEGIN), ANCHOR(500),
                              tr_word(0, 0, TR_WORD_END), tr_word(3000, 0, TR_WORD_BEGIN)};
    assert_int_equal(decode(words, TR_COUNT(words)), 0);
    assert_int_equal(seen_count, 3);
    assert_int_equal(seen[0].ns, 1100);
    assert_int_equal(seen[1].ns, 1100);
    assert_int_equal(seen[2].ns, 2000);
}

static void a_century_of_silence_is_exact(void **state)
{
    (void)state;
    const uint64_t words[] = {ANCHOR(7), tr_word(0, 0, TR_WORD_BEGIN), ANCHOR(100 * YEAR),
                              tr_word(UINT32_MAX - 1, 0, TR_WORD_END)};
    assert_int_equal(decode(words, TR_COUNT(words)), 0);
    assert_int_equal(seen[1].ns - seen[0].ns, 100 * YEAR + INT32_MAX - 7);
}

static void a_charge_has_the_time_of_the_event_after_it(void **state)
{
    (void)state;
    const uint64_t words[] = {ANCHOR(0), tr_word(0, 0, TR_WORD_CHARGE), 9,
                              tr_word(80, 0, TR_WORD_BEGIN)};
    assert_int_equal(decode(words, TR_COUNT(words)), 0);
    assert_true(seen[0].kind == TR_ADD && seen[0].amount == 9 && seen[0].ns == 40);
}

static void so_have_several_charges_and_one_before_an_anchor(void **state)
{
    (void)state;
    const uint64_t charge = tr_word(0, 0, TR_WORD_CHARGE);
    const uint64_t words[] = {ANCHOR(0),
                              charge,
                              1,
                              charge,
                              2,
                              tr_word(80, 0, TR_WORD_BEGIN),
                              charge,
                              3,
                              ANCHOR(5000),
                              tr_word(0, 0, TR_WORD_END)};
    assert_int_equal(decode(words, TR_COUNT(words)), 0);
    assert_true(seen[0].ns == 40 && seen[1].ns == 40 && seen[3].amount == 3 && seen[3].ns == 5000);
}

static void decoding_stops_at_an_id_that_is_not_defined(void **state)
{
    (void)state;
    const uint64_t words[] = {ANCHOR(0), tr_word(2, 0, TR_WORD_BEGIN), tr_word(4, 1, TR_WORD_END)};
    assert_int_equal(decode(words, TR_COUNT(words)), 1);
    assert_int_equal(seen_count, 1);
}

static void packed_words_are_as_the_manual_says(void **state)
{
    (void)state;
    const uint64_t words[] = {tr_word(5, 1, TR_WORD_BEGIN), tr_word(305, 1, TR_WORD_END)};
    const unsigned first = 5 << 5 | 0x10, second = 300 << 5 | 0x12;
    const unsigned char expected[] = {5, 2, first & 255, first >> 8, second & 255, second >> 8};
    unsigned char bytes[TR_BITPACK_ROOM(2)];
    assert_int_equal(tr_bitpack(bytes, words, 2), sizeof expected);
    assert_memory_equal(bytes, expected, sizeof expected);
}

static uint64_t random_bits(unsigned count)
{
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return seed >> 32 >> (32 - count);
}

static void words_of_any_width_come_back_from_exactly_their_bytes(void **state)
{
    (void)state;
    enum { MOST = 100 };
    uint64_t words[MOST], back[MOST + 1];
    for (unsigned shape = 0; shape < 33 * 33; shape++) {
        size_t count = 1 + shape % MOST;
        for (uint64_t i = 0, ticks = 0; i < count; i++) {
            ticks += random_bits(shape / 33);
            words[i] = ticks << 32 | random_bits(shape % 33);
        }
        unsigned char *bytes = calloc(TR_BITPACK_ROOM(count), 1);
        size_t size = tr_bitpack(bytes, words, count);
        assert_true(tr_bitunpack(back, count, bytes, size));
        assert_memory_equal(back, words, count * sizeof *words);
        assert_false(tr_bitunpack(back, count, bytes, size - 1));
        assert_false(tr_bitunpack(back, count, bytes, size + 1));
        free(bytes);
    }
}

static void overhead_is_right_for_any_window_after_years(void **state)
{
    (void)state;
    static tr_header header = {.identity.start_ns = 5};
    uint64_t now = 5;
    tr_gc_clock_switch(&header, true, now);
    tr_gc_clock_switch(&header, false, now += YEAR);
    now += 3 * YEAR;

    /* Ten minutes at a half, and then five at a tenth. */
    for (int second = 0; second < 900; second++, now += TR_SECOND) {
        tr_gc_clock_switch(&header, true, now);
        tr_gc_clock_switch(&header, false, now + TR_SECOND / (second < 600 ? 2 : 10));
    }
    assert_float_equal(tr_gc_clock_overhead(&header, now, 0.5), 0, 1e-6);
    assert_float_equal(tr_gc_clock_overhead(&header, now, 60), 0.1, 1e-6);
    assert_float_equal(tr_gc_clock_overhead(&header, now, 900), (300.0 + 30) / 900, 1e-6);
    assert_float_equal(tr_gc_clock_overhead(&header, now, 1e6), (300.0 + 30) / 900, 1e-6);
    assert_float_equal(tr_gc_clock_overhead(&header, now, 0), 0.25, 1e-5);
    assert_float_equal(tr_gc_clock_overhead(&header, now + 240 * TR_SECOND, 300), 6.0 / 300, 1e-6);

    tr_gc_clock_switch(&header, true, now);
    assert_float_equal(tr_gc_clock_overhead(&header, now + YEAR, 900), 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_count_from_those_of_the_anchor),
        cmocka_unit_test(a_kind_of_a_later_format_is_skipped_and_counted),
        cmocka_unit_test(a_time_that_goes_back_is_held_and_later_ones_are_kept),
        cmocka_unit_test(a_century_of_silence_is_exact),
        cmocka_unit_test(a_charge_has_the_time_of_the_event_after_it),
        cmocka_unit_test(so_have_several_charges_and_one_before_an_anchor),
        cmocka_unit_test(decoding_stops_at_an_id_that_is_not_defined),
        cmocka_unit_test(packed_words_are_as_the_manual_says),
        cmocka_unit_test(words_of_any_width_come_back_from_exactly_their_bytes),
        cmocka_unit_test(overhead_is_right_for_any_window_after_years),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
