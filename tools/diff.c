/* tracer diff: did the change make the program faster, or is that noise? */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "diff/side.h"
#include "diff/verdict.h"
#include "export/stretch.h"
#include "input.h"
#include "profile/compensate.h"

typedef enum { AS_TEXT, AS_JSON } format;

typedef struct {
    format format;
    diff_settings settings;
    side before, after;
} request;

/* Options may stand on either side of --vs. */
static side parse_side(int argc, char **argv, request *wanted)
{
    static const char *const formats[] = {[AS_TEXT] = "text", [AS_JSON] = "json", NULL};
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"fail-above", required_argument, NULL, 'a'},
                                            {"compensate", no_argument, NULL, 'c'},
                                            {"per", required_argument, NULL, 'p'},
                                            {0}};
    optind = 0;
    for (int option; (option = cli_option(argc, argv, "", options)) != -1;) {
        if (option == 'f') {
            wanted->format = cli_choice("--format", optarg, formats);
        } else if (option == 'a') {
            wanted->settings.gate = true;
            wanted->settings.margin = cli_percent("--fail-above", optarg);
        } else if (option == 'c') {
            wanted->settings.compensate = true;
        } else {
            wanted->settings.per = optarg;
        }
    }
    return (side){argv + optind, (size_t)(argc - optind)};
}

static int find_separator(int argc, char **argv, int from)
{
    while (from < argc && strcmp(argv[from], "--vs") != 0)
        from++;
    return from;
}

static request parse(int argc, char **argv)
{
    request wanted = {0};
    int separator = find_separator(argc, argv, 1);
    wanted.before = parse_side(separator, argv, &wanted);
    if (separator == argc)
        cli_usage("--vs is missing: put it between the runs before and the runs after");
    if (find_separator(argc, argv, separator + 1) < argc)
        cli_usage("--vs is given twice, but only two sides can be compared");
    wanted.after = parse_side(argc - separator, argv + separator, &wanted);
    if (wanted.before.count == 0 || wanted.after.count == 0)
        cli_usage("TRACE is missing %s --vs", wanted.before.count == 0 ? "before" : "after");
    return wanted;
}

static int find_work(const char *name, const tr_summary *run, const char *counter, double *work)
{
    char known[512] = "";
    *work = 0;
    bool found = false;
    for (size_t i = 0; i < run->metric_count; i++) {
        const tr_reading *metric = &run->metrics[i];
        if (metric->kind != TR_COUNTER)
            continue;
        if (strcmp(metric->name, counter) == 0 || strcmp(metric->label, counter) == 0) {
            found = true;
            *work += (double)metric->sum;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s'%s'", used ? ", " : "", metric->label);
    }
    if (!found)
        return tr_fail(EINVAL, "--per: %s has no counter '%s'; it has %s", name, counter,
                       *known ? known : "none");
    if (*work <= 0)
        return tr_fail(EINVAL,
                       "--per: the counter '%s' adds up to %.0f in %s, and must be positive; "
                       "choose one that counts the work done",
                       counter, *work, name);
    return 0;
}

static void warn_if_misleading(const char *name, const tr_run *run, const diff_settings *settings)
{
    if (!run->complete)
        cli_say("%s %s, so its times may be short", name,
                run->live ? "was still running" : "did not finish");
    if (run->start_dropped)
        cli_say("%s kept only the end of its run", name);
    stretch_warn(name, run);
    if (run->lost_events > 0)
        cli_say("%s lost %" PRIu64 " events", name, run->lost_events);
    if (run->unrecorded_processes > 0)
        cli_say("%s lacks %" PRIu32 " of its processes, which could not record", name,
                run->unrecorded_processes);
    if (run->clock_corrections > 0)
        cli_say("%s has %" PRIu64 " clock readings that went back", name, run->clock_corrections);
    if (settings->compensate && run->pair_ps == 0)
        cli_say("%s does not say what a probe costs, so it is not compensated", name);
}

static int enter_run(diff_matrix *matrix, const char *name, const diff_settings *settings)
{
    tr_summary *run = input_summary(name);
    if (!run)
        return -1;
    warn_if_misleading(name, &run->run, settings);
    double work = 1;
    int result = settings->per ? find_work(name, run, settings->per, &work) : 0;
    if (result == 0 && settings->compensate)
        result = tr_summary_compensate(run);
    if (result == 0)
        result = diff_matrix_enter(matrix, run, work);
    tr_summary_free(run);
    return result;
}

static int enter_side(diff_matrix *matrix, side runs, const diff_settings *settings)
{
    for (size_t i = 0; i < runs.count; i++)
        if (enter_run(matrix, runs.names[i], settings) < 0)
            return -1;
    return 0;
}

/* Two builds of a program under different file names have no function in common. */
static void warn_if_regrouped(const diff_matrix *matrix)
{
    for (size_t i = 1; i < matrix->count; i++) {
        const diff_matrix_row *gone = &matrix->rows[i];
        const diff_matrix_row *came =
            gone->seen_after ? NULL : diff_matrix_new_namesake(matrix, gone);
        if (came) {
            cli_say("'%s' is in the group '%s' before and '%s' after, so it is not compared; "
                    "phases match by name and group, and a function's group is its object's name",
                    gone->name, gone->group, came->group);
            return;
        }
    }
}

static void warn_of_limits(const verdict *result)
{
    warn_if_regrouped(result->matrix);
    if (result->matrix->rows[0].throttled)
        cli_say("a throttled phase's time is its caller's self time, from a moment that differs "
                "from run to run; go by the totals, or record with a file from `tracer filter`");
    if (result->probe_suspects > 0 && result->settings.compensate)
        cli_say(
            "--compensate took the probes of a thread that was not the longest from the whole run, "
            "which could explain its change; if nothing waited for that thread, go by the phases");
    else if (result->probe_suspects > 0)
        cli_say("the number of calls changed, and the cost of the probes could explain %zu of "
                "these changes; try --compensate",
                result->probe_suspects);
    if (result->settings.gate && !result->can_judge_noise)
        cli_say("--fail-above cannot fail with one run a side: record several of each");
}

static int judge(const diff_matrix *matrix, const request *wanted)
{
    verdict *result = verdict_reach(matrix, &wanted->settings);
    if (!result)
        return cli_failure();
    (wanted->format == AS_JSON ? verdict_put_json : verdict_put_text)(stdout, result);
    fflush(stdout);
    warn_of_limits(result);
    int status = result->regressions > 0 ? EXIT_REGRESSION : EXIT_SUCCESS;
    free(result);
    return status;
}

static int run_diff(int argc, char **argv)
{
    request wanted = parse(argc, argv);
    if (side_drop_repeats(&wanted.before) < 0 || side_drop_repeats(&wanted.after) < 0)
        return cli_failure();

    diff_matrix matrix = {.runs_before = wanted.before.count, .runs_after = wanted.after.count};
    bool entered = enter_side(&matrix, wanted.before, &wanted.settings) == 0 &&
                   enter_side(&matrix, wanted.after, &wanted.settings) == 0;
    int status = entered ? judge(&matrix, &wanted) : cli_failure();
    diff_matrix_free(&matrix);
    return status;
}

const command diff_command = {
    .name = "diff",
    .summary = "compare runs, and tell real changes from noise",
    .help = "Usage: tracer diff [OPTION]... TRACE... --vs TRACE...\n"
            "\n"
            "Compares the runs before --vs with those after it: the whole run, then each\n"
            "phase, the largest real change first. Judging noise takes several runs a side.\n"
            "\n"
            "Options:\n"
            "  --format text|json  the form of the result (default: text)\n"
            "  --fail-above PCT    exit with 3 if the run or a phase is significantly slower\n"
            "                      by more than PCT percent\n"
            "  --compensate        subtract the cost of recording\n"
            "  --per COUNTER       divide each run's figures by the sum of this counter\n"
            "\n"
            "Example:\n"
            "  tracer diff --fail-above 5 old/*.otf2 --vs new/*.otf2\n",
    .run = run_diff,
};
