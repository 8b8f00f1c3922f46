/* tracer stats: a run's health, for monitors. */
#include "stats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli.h"
#include "input.h"
#include "profile/json.h"
#include "profile/number.h"
#include "record/status.h"
#include "report/guard.h"

typedef enum { PROMETHEUS, NAGIOS, JSON } stats_format;

static const char *boolean(bool flag)
{
    return flag ? "true" : "false";
}

static void put_rows(const char *key, const tr_row *rows, size_t count, tr_lane_kind kind)
{
    const char *comma = "";
    printf(",\n \"%s\": [", key);
    for (const tr_row *row = rows; row < rows + count; row++) {
        if (row->kind != kind)
            continue;
        printf("%s\n  {\"name\": ", comma);
        tr_put_json(stdout, row->name);
        fputs(", \"group\": ", stdout);
        tr_put_json(stdout, row->group);
        printf(", \"calls\": %" PRIu64 ", \"total_ns\": %" PRIu64 ", \"self_ns\": %" PRIu64
               ", \"gc_ns\": %" PRIu64 "}",
               row->figures.calls, row->figures.total_ns, row->figures.self_ns, row->figures.gc_ns);
        comma = ",";
    }
    putchar(']');
}

static int print_json(const tr_summary *summary, const tr_health *health)
{
    size_t count = 0;
    tr_row *rows = tr_summary_by_name(summary, &count);
    if (!rows)
        return -1;
    const tr_run *run = &summary->run;
    printf("{\"format\": 1, \"up\": %s, \"paused\": %s, \"complete\": %s, \"pid\": %" PRIu32
           ",\n \"duration_ns\": %" PRIu64 ", \"gc_ns\": %" PRIu64 ", \"gc_overhead\": ",
           boolean(health->up), boolean(health->paused), boolean(run->complete),
           summary->process.pid, tr_summary_duration(summary), summary->gc_ns);
    tr_put_number(stdout, health->gc_overhead);
    printf(",\n \"unclosed\": %" PRIu64 ", \"stray_ends\": %" PRIu64 ", \"lost_events\": %" PRIu64,
           run->unclosed, run->stray_ends, run->lost_events);
    put_rows("phases", rows, count, TR_LANE_THREAD);
    put_rows("gc_pauses", rows, count, TR_LANE_GC);
    tr_json_readings(stdout, summary, TR_COUNTER);
    tr_json_readings(stdout, summary, TR_GAUGE);
    puts("}");
    free(rows);
    return 0;
}

static int print_prometheus(const tr_summary *summary, const tr_health *health)
{
    guarded_output output;
    if (guarded_open(&output) < 0)
        return -1;
    int status = tr_summary_prometheus(output.out, summary, health);
    return guarded_close(&output) < 0 ? -1 : status;
}

static int answer(const tr_summary *summary, const tr_health *health, stats_format format,
                  nagios_limits limits)
{
    if (format == NAGIOS)
        return (int)(summary ? stats_nagios(summary, health, limits) : stats_nagios_failure());
    if (!summary || (format == JSON ? print_json : print_prometheus)(summary, health) < 0)
        return cli_failure();
    return EXIT_SUCCESS;
}

/* NULL with `*finished` set if the run has no journal any more, as can happen at any moment. */
static tr_status *read_journal(const char *name, bool force, bool *finished)
{
    input_kind kind = INPUT_JOURNAL;
    char *found = input_find(name, &kind);
    char *journal = found && kind == INPUT_JOURNAL ? input_find_journal(found, force) : NULL;
    tr_status *status = journal ? tr_status_read(journal) : NULL;
    *finished = found && !status && (kind != INPUT_JOURNAL || access(found, F_OK) < 0);
    free(journal);
    free(found);
    return status;
}

static int answer_for(const char *name, bool force, stats_format format, nagios_limits limits)
{
    bool finished = false;
    tr_status *status = read_journal(name, force, &finished);
    if (status) {
        int result = answer(status->summary, &status->health, format, limits);
        tr_status_free(status);
        return result;
    }
    tr_summary *summary = finished ? input_summary(name) : NULL;
    tr_health health = {.up = false};
    if (summary)
        health.gc_overhead = tr_share(summary->gc_ns, tr_summary_duration(summary));
    int result = answer(summary, &health, format, limits);
    tr_summary_free(summary);
    return result;
}

static int run(int argc, char **argv)
{
    static const char *const formats[] = {"prometheus", "nagios", "json", NULL};
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"warn", required_argument, NULL, 'w'},
        {"crit", required_argument, NULL, 'c'},
        {"force", no_argument, NULL, 'F'},
        {0},
    };
    int format = -1;
    bool force = false;
    nagios_limits limits = {INFINITY, INFINITY};
    for (int option; (option = cli_option(argc, argv, "w:c:", options)) != -1;) {
        if (option == 'f')
            format = cli_choice("--format", optarg, formats);
        else if (option == 'F')
            force = true;
        else if (option == 'w')
            limits.warn = cli_percent("--warn", optarg);
        else
            limits.crit = cli_percent("--crit", optarg);
    }
    bool has_limits = isfinite(limits.warn) || isfinite(limits.crit);
    if (format < 0)
        format = has_limits ? NAGIOS : PROMETHEUS;
    if (has_limits && format != NAGIOS)
        cli_usage("--warn and --crit apply only to --format nagios");
    return answer_for(cli_operand(argc, argv, "TRACE"), force, (stats_format)format, limits);
}

const command stats_command = {
    .name = "stats",
    .summary = "print a running program's figures for a monitor",
    .help = "Usage: tracer stats [OPTION]... TRACE\n"
            "\n"
            "Print whether the process is up, its GC overhead in the last minute, each phase's\n"
            "calls and seconds, counters, gauges and losses. With nagios the exit status is\n"
            "0 (OK), 1 (WARNING), 2 (CRITICAL, also when the process is gone) or 3 (UNKNOWN).\n"
            "\n"
            "Options:\n"
            "  --format prometheus|nagios|json  the default is prometheus; with a limit, nagios\n"
            "  -w, --warn PCT                   WARNING when GC overhead is above PCT percent\n"
            "  -c, --crit PCT                   CRITICAL when it is above PCT percent\n"
            "  --force                          take the journal of another host\n"
            "\n"
            "Example:\n"
            "  tracer stats --format nagios --warn 10 --crit 25 /var/lib/app/trace\n",
    .run = run,
};
