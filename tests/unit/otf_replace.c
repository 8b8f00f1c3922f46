/* Writing a trace where something is already, and failing or dying on the way. */
#include "otf_script.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

typedef struct {
    tr_sink *(*sink)(const char *base);
    int (*check)(const char *base);
    int (*remove)(const char *base);
    const char *files; /* of a trace with two lanes */
} format;

static const format formats[] = {
    {tr_otf2_sink, tr_otf2_check, tr_otf2_remove,
     "out out.def out.otf2 out/0.def out/0.evt out/1.def out/1.evt "},
#ifdef HAVE_LIBOTF
    {tr_otf_sink, tr_otf_check, tr_otf_remove,
     "out.0.def.z out.1.events.z out.2.events.z out.otf "},
#endif
};

/* libotf2 never frees the handle of a writer whose last write fails. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:otf2_*_writer_new";
}

/* The library changes a folder through these three, so they can kill it at every step. */
static int steps_to_live;

static void step(void)
{
    if (steps_to_live > 0 && --steps_to_live == 0)
        raise(SIGKILL);
}

int rename(const char *from, const char *to)
{
    step();
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char *path)
{
    step();
    return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    step();
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static void assert_files(const char *expected)
{
    glob_t found;
    char names[1024] = "";
    glob("*", 0, NULL, &found);
    glob("*/*", GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s ", found.gl_pathv[i]);
    globfree(&found);
    assert_string_equal(names, expected);
}

static int write_pairs(const format *kind, uint32_t lanes, uint64_t pairs)
{
    script *written = script_of_pairs(lanes, pairs);
    int result = script_write(written, kind->sink("out"));
    tr_source_free(&written->source);
    return result;
}

static void assert_archive_has(uint32_t lanes, uint64_t pairs)
{
    script *expected = script_of_pairs(lanes, pairs);
    tr_source_free(script_read_back(expected, "out.otf2"));
    tr_source_free(&expected->source);
}

static void create(const char *path)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("somebody's work\n", file);
    fclose(file);
}

static void a_trace_is_replaced_whole_and_removed_whole(void **state)
{
    (void)state;
    for (const format *kind = formats; kind < formats + TR_COUNT(formats); kind++) {
        assert_int_equal(write_pairs(kind, 3, 5), 0);
        assert_int_equal(write_pairs(kind, 2, 7), 0);
        assert_files(kind->files);
        assert_int_equal(kind->remove("out"), 0);
        assert_files("");
    }
}

static void assert_left_alone(const format *kind, const char *path, const char *named)
{
    create(path);
    assert_null(kind->sink("out"));
    assert_int_equal(errno, EEXIST);
    assert_non_null(strstr(tr_error(), named));
    assert_int_equal(kind->remove("out"), 0);
    assert_int_equal(unlink(path), 0);
}

static void what_is_not_a_trace_is_never_touched(void **state)
{
    (void)state;
    assert_left_alone(&formats[0], "out", "out exists");
    assert_left_alone(&formats[0], "out.def", "out.def");
    assert_left_alone(&formats[0], "out.otf2", "out.otf2");
    assert_int_equal(mkdir("out", 0777), 0);
    assert_left_alone(&formats[0], "out/notes.txt", "out exists");
    assert_left_alone(&formats[0], "out/1.def", "out exists");
    assert_int_equal(mkdir("out.otf2.tmp", 0777), 0);
    assert_left_alone(&formats[0], "out.otf2.tmp/notes.txt", "out.otf2.tmp");
#ifdef HAVE_LIBOTF
    assert_left_alone(&formats[1], "out.otf", "out.otf");
    assert_left_alone(&formats[1], "out.1.events.z", "out.1.events.z");
#endif
}

static void a_forked_childs_trace_is_not_part_of_its_parents(void **state)
{
    (void)state;
    script *child = script_of_pairs(1, 1);
    assert_int_equal(script_write(child, tr_otf2_sink("out.1234")), 0);
    for (const format *kind = formats; kind < formats + TR_COUNT(formats); kind++) {
        assert_int_equal(write_pairs(kind, 2, 1), 0);
        assert_int_equal(kind->remove("out"), 0);
    }
    tr_source_free(script_read_back(child, "out.1234.otf2"));
    tr_source_free(&child->source);
}

static void a_second_writer_at_one_base_is_refused(void **state)
{
    (void)state;
    for (const format *kind = formats; kind < formats + TR_COUNT(formats); kind++) {
        tr_sink *first = kind->sink("out");
        tr_trace trace = {0};
        assert_int_equal(tr_sink_start(first, &trace), 0);
        assert_int_equal(write_pairs(kind, 2, 1), -1);
        assert_int_equal(errno, EBUSY);
        assert_int_equal(tr_sink_finish(first), 0);
        tr_sink_free(first);
    }
}

/* Tells whether the writer got to its end. */
static bool write_until_killed(const format *kind, int steps)
{
    pid_t writer = fork();
    if (writer == 0) {
        steps_to_live = steps;
        _exit(write_pairs(kind, 2, 7) < 0);
    }
    int status;
    assert_int_equal(waitpid(writer, &status, 0), writer);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status == 0;
}

static void a_kill_at_any_step_leaves_no_mix_and_no_obstacle(void **state)
{
    (void)state;
    for (const format *kind = formats; kind < formats + TR_COUNT(formats); kind++) {
        int steps = 0;
        for (bool finished = false; !finished;) {
            assert_int_equal(write_pairs(kind, 3, 5), 0);
            finished = write_until_killed(kind, ++steps);
            if (access("out.otf2", F_OK) == 0) {
                bool old = access("out/2.evt", F_OK) == 0;
                assert_archive_has(old ? 3 : 2, old ? 5 : 7);
            }
            assert_int_equal(kind->check("out"), 0);
            assert_int_equal(write_pairs(kind, 2, 9), 0);
            assert_files(kind->files);
        }
        assert_true(steps > 8);
        assert_int_equal(kind->remove("out"), 0);
    }
}

static int write_within(const format *kind, rlim_t limit, uint64_t pairs)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, before.rlim_max});
    int result = write_pairs(kind, 1, pairs), code = errno;
    setrlimit(RLIMIT_FSIZE, &before);
    return result < 0 ? code : 0;
}

/* The limits fall in the first flush, in a later one, in the last, and in the definitions. */
static void a_failed_write_is_reported_and_spares_the_old_trace(void **state)
{
    (void)state;
    for (const format *kind = formats; kind < formats + TR_COUNT(formats); kind++) {
        assert_int_equal(write_pairs(kind, 2, 7), 0);
        assert_int_equal(write_within(kind, 0, 1), EFBIG);
        assert_int_equal(write_within(kind, 64, 1), EFBIG);
        assert_int_equal(write_within(kind, 1000, 2000), EFBIG);
        assert_int_equal(write_within(kind, 100000, 400000), EFBIG);
        assert_non_null(strstr(tr_error(), "out.otf"));
        if (kind->sink == tr_otf2_sink) {
            assert_int_equal(write_within(kind, 5 << 20, 400000), EFBIG);
            assert_archive_has(2, 7);
        }
        assert_files(kind->files);
        assert_int_equal(kind->remove("out"), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_trace_is_replaced_whole_and_removed_whole),
        TEST_IN_FOLDER(what_is_not_a_trace_is_never_touched),
        TEST_IN_FOLDER(a_forked_childs_trace_is_not_part_of_its_parents),
        TEST_IN_FOLDER(a_second_writer_at_one_base_is_refused),
        TEST_IN_FOLDER(a_kill_at_any_step_leaves_no_mix_and_no_obstacle),
        TEST_IN_FOLDER(a_failed_write_is_reported_and_spares_the_old_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
