/* Text, units and checksums. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/conveyor.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define BAD "\xef\xbf\xbd"

static void each_invalid_byte_becomes_a_replacement(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a\xce\xbb\xe6\x97\xa5\xf4\x8f\xbf\xbf", "a\xce\xbb\xe6\x97\xa5\xf4\x8f\xbf\xbf"},
        {"\xff", BAD},
        {"\xc0\xaf", BAD BAD},                 /* overlong */
        {"\xed\xa0\x80", BAD BAD BAD},         /* a surrogate */
        {"\xf4\x90\x80\x80", BAD BAD BAD BAD}, /* past U+10FFFF */
        {"\xe6\x97", BAD BAD},                 /* cut short */
    };
    for (size_t i = 0; i < TR_COUNT(cases); i++) {
        char clean[32];
        tr_utf8_clean(clean, cases[i][0]);
        assert_string_equal(clean, cases[i][1]);
        assert_true(tr_utf8_equal(clean, cases[i][0]));
    }
}

static uint64_t parsed(int (*parse)(const char *, uint64_t *), const char *text)
{
    uint64_t value;
    return parse(text, &value) < 0 ? UINT64_MAX : value;
}

static void durations_and_sizes_are_read_exactly_or_refused(void **state)
{
    (void)state;
    assert_int_equal(parsed(tr_parse_duration, "1.000000001"), 1000000001);
    assert_int_equal(parsed(tr_parse_duration, " .25 MS "), 250000);
    assert_int_equal(parsed(tr_parse_duration, "3\u00a0\u00b5s"), 3000);
    assert_int_equal(parsed(tr_parse_size, "1.5GiB"), UINT64_C(3) << 29);
    static const char *const wrong[] = {"",    ".",   "s",   "-1",
                                        "1,5", "1e3", "1 2", "99999999999999999999"};
    for (size_t i = 0; i < TR_COUNT(wrong); i++)
        assert_int_equal(parsed(tr_parse_duration, wrong[i]), UINT64_MAX);
}

static void a_duration_has_about_three_digits(void **state)
{
    (void)state;
    assert_string_equal(tr_duration_text(999).text, "999 ns");
    assert_string_equal(tr_duration_text(1050).text, "1.05 us");
    assert_string_equal(tr_duration_text(9996).text, "10.0 us");
    assert_string_equal(tr_duration_text(999600).text, "1.00 ms");
    assert_string_equal(tr_duration_text(1800 * TR_SECOND).text, "30.0 min");
}

typedef struct {
    size_t unloaded, failing_at;
} dock;

static int unload_in_order(void *context, const void *tray, size_t used)
{
    dock *at = context;
    if (used != at->unloaded + 1 || *(const size_t *)tray != at->unloaded)
        return tr_fail(EINVAL, "out of order");
    return at->unloaded++ == at->failing_at ? tr_fail(ENOSPC, "full") : 0;
}

static int convey(dock *at, size_t trays)
{
    tr_conveyor *conveyor = tr_conveyor_new(4, sizeof(size_t), unload_in_order, at);
    int result = 0;
    for (size_t i = 0; i < trays; i++) {
        *(size_t *)tr_conveyor_tray(conveyor) = i;
        bool last = i % 100 == 99 || i + 1 == trays;
        result = last ? tr_conveyor_drain(conveyor, i + 1) : tr_conveyor_send(conveyor, i + 1);
    }
    tr_conveyor_free(conveyor);
    return result;
}

static void a_conveyor_unloads_every_tray_in_order(void **state)
{
    (void)state;
    dock at = {.failing_at = SIZE_MAX};
    assert_int_equal(convey(&at, 1050), 0);
    assert_int_equal(at.unloaded, 1050);
}

static void a_conveyor_stops_at_a_failure_and_tells_the_sender(void **state)
{
    (void)state;
    for (size_t failing_at = 95; failing_at < 105; failing_at++) {
        dock at = {.failing_at = failing_at};
        assert_int_equal(convey(&at, 150), -1);
        assert_string_equal(tr_error(), "full");
        assert_int_equal(at.unloaded, failing_at + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_invalid_byte_becomes_a_replacement),
        cmocka_unit_test(durations_and_sizes_are_read_exactly_or_refused),
        cmocka_unit_test(a_duration_has_about_three_digits),
        cmocka_unit_test(a_conveyor_unloads_every_tray_in_order),
        cmocka_unit_test(a_conveyor_stops_at_a_failure_and_tells_the_sender),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
