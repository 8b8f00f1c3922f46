/* tracer sample: the stacks of a process that is already running. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "cli.h"
#include "otf/otf.h"
#include "sampler/sampler.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    interrupted = number;
}

/* The handlers stay while the trace is written, so a second Ctrl-C loses nothing. */
static void catch_signals(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < TR_COUNT(stops); i++) {
        sigaction(stops[i], &action, &before);
        if (stops[i] == SIGHUP && before.sa_handler == SIG_IGN) /* under nohup */
            sigaction(SIGHUP, &before, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

/* The number that is all of `text`, or 0 if there is none up to `most`. */
static long whole_number(const char *text, long most)
{
    char *end;
    long number = strtol(text, &end, 10);
    return *end || number < 0 || number > most ? 0 : number;
}

unsigned sampler_rate(const char *value)
{
    enum { MAX_RATE = 10000 };
    long rate = whole_number(value, MAX_RATE);
    if (rate == 0)
        cli_usage("--rate takes the samples per second, from 1 to %d, not '%s'", MAX_RATE, value);
    return (unsigned)rate;
}

/* A run that is recording there, or is recovered later, would replace the samples. */
static int check_base(const char *base)
{
    char *journal = tr_format("%s.journal", base);
    if (!journal)
        return -1;
    int result =
        access(journal, F_OK) == 0
            ? tr_fail(EBUSY, "%s belongs to a live or crashed run; choose another -o", journal)
            : tr_otf2_check(base);
    free(journal);
    return result;
}

static int write_trace(tr_source *source, const char *base)
{
    source->progress = cli_progress;
    tr_sink *sink = tr_otf2_sink(base);
    int result = sink ? tr_connect(source, sink) : -1;
    tr_sink_free(sink);
    if (result < 0)
        return -1;
    uint64_t samples = source->trace.run.samples;
    if (samples == 0)
        cli_say("wrote %s, with no samples: only CPU time is sampled, not waiting", base);
    else
        cli_say("wrote %s, with %" PRIu64 " sample%s", base, samples, samples == 1 ? "" : "s");
    return 0;
}

static int sample(pid_t pid, const sampler_settings *settings, uint64_t duration_ns)
{
    catch_signals();
    sampler *session = sampler_attach(pid, settings);
    if (!session)
        return cli_failure();
    cli_say("sampling process %d until %s", pid,
            duration_ns ? "the time is up, or Ctrl-C" : "it ends, or Ctrl-C");

    /* What was sampled before a failure is still written. */
    int status =
        sampler_watch(session, duration_ns, &interrupted) < 0 ? cli_failure() : EXIT_SUCCESS;
    tr_source *source = sampler_finish(session);
    if (!source || write_trace(source, settings->base) < 0)
        status = cli_failure();
    tr_source_free(source);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"rate", required_argument, NULL, 'r'},
                                            {"ptrace", no_argument, NULL, 'p'},
                                            {"for", required_argument, NULL, 'f'},
                                            {0}};
    sampler_settings settings = {0};
    const char *output = NULL;
    uint64_t duration_ns = 0;
    for (int option; (option = cli_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        else if (option == 'r')
            settings.rate = sampler_rate(optarg);
        else if (option == 'p')
            settings.ptrace = true;
        else if ((duration_ns = cli_duration("--for", optarg)) == 0)
            cli_usage("--for must be longer than 0");
    }
    const char *operand = cli_operand(argc, argv, "PID");
    pid_t pid = (pid_t)whole_number(operand, INT_MAX);
    if (pid == 0)
        cli_usage("'%s' is not a process id; to start a program, use tracer run --sample", operand);
    if (!output)
        cli_usage("-o BASE is missing: it says where the trace goes");

    char *base = tr_path_base(output);
    settings.base = base;
    int status =
        !base || check_base(base) < 0 ? cli_failure() : sample(pid, &settings, duration_ns);
    free(base);
    return status;
}

const command sample_command = {
    .name = "sample",
    .summary = "sample the stacks of a running process",
    .help =
        "Usage: tracer sample -o BASE [--rate HZ] [--ptrace] [--for T] PID\n"
        "\n"
        "Samples the stacks of a process, with all its threads and children, until it ends, the\n"
        "time is up, or Ctrl-C. The program needs no change, and runs on afterwards.\n"
        "\n"
        "Options:\n"
        "  -o, --output BASE  write the trace there\n"
        "  --rate HZ          samples per second of each thread's CPU time (default 997)\n"
        "  --ptrace           stop running threads briefly, where perf events are refused\n"
        "  --for T            stop after this time, such as 30s\n"
        "\n"
        "Example:\n"
        "  tracer sample -o busy --for 10s 4242 && tracer report busy\n",
    .run = run,
};
