/* Text, units and checksums. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/spool.h"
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

static void a_spool_gives_back_any_stretch_of_its_bytes(void **state)
{
    (void)state;
    enum { SIZE = 3000000, STEP = 70001 };
    unsigned char *bytes = tr_alloc(SIZE, 1);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)(i % 251);
    tr_spool spool = {0};
    for (size_t done = 0; done < SIZE; done += STEP)
        assert_int_equal(tr_spool_add(&spool, bytes + done, TR_MIN(SIZE - done, STEP)), 0);
    assert_true(tr_spool_size(&spool) == SIZE && spool.in_file > 0 && spool.in_file < SIZE);

    tr_spool_buffer buffer = {0};
    for (size_t turn = 0; turn < 2000; turn++) {
        size_t offset = turn * 1499 % SIZE, size = TR_MIN(SIZE - offset, turn % 2 ? 10 : 20000);
        assert_memory_equal(tr_spool_read(&spool, &buffer, offset, size), bytes + offset, size);
    }
    free(buffer.bytes.data);
    tr_spool_free(&spool);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_invalid_byte_becomes_a_replacement),
        cmocka_unit_test(durations_and_sizes_are_read_exactly_or_refused),
        cmocka_unit_test(a_duration_has_about_three_digits),
        cmocka_unit_test(a_spool_gives_back_any_stretch_of_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
