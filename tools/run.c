/* tracer run: one trace of all the processes of a command. */
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/options.h"
#include "cli.h"
#include "replay/publish.h"
#include "run/environment.h"
#include "run/job.h"
#include "sample.h"

static void add_options(tr_options *options, const char *list)
{
    if (tr_options_parse(options, list, "--options") < 0 || environment_add_options(list) < 0)
        cli_usage("%s", tr_error());
}

static void parse_arguments(int argc, char **argv, job_settings *settings, tr_options *options)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"options", required_argument, NULL, 'O'},
        {"sample", no_argument, NULL, 's'},
        {"rate", required_argument, NULL, 'r'},
        {"ptrace", no_argument, NULL, 'p'},
        {"mpi", no_argument, NULL, 'm'},
        {0},
    };
    for (int option; (option = cli_option(argc, argv, "+o:", known)) != -1;) {
        if (option == 'o')
            settings->trace.name = cli_base(optarg);
        else if (option == 'O')
            add_options(options, optarg);
        else if (option == 's')
            settings->sample = true;
        else if (option == 'm')
            settings->mpi = true;
        else if (option == 'r')
            settings->sampling.rate = sample_rate(optarg);
        else
            settings->sampling.ptrace = true;
    }
    if (!settings->sample && (settings->sampling.rate || settings->sampling.ptrace))
        cli_usage("--rate and --ptrace go with --sample");
    if (optind == argc)
        cli_usage("COMMAND is missing");
    settings->command = argv + optind;
}

/* Merging takes a whole timeline from each process. Paths must hold wherever a process starts. */
static int adapt_options(const tr_options *options, const char *journals)
{
    if ((*options->filter_text && environment_fix_filters() < 0) ||
        (options->outputs != TR_OUTPUT_OTF2 && environment_add_option("output", "otf2") < 0) ||
        (options->min_duration_ns && environment_add_option("min-duration", "0") < 0))
        return -1;
    return *journals ? environment_add_option("journal", journals) : 0;
}

/* With spaces between, and cut to fit, as a process records its own. */
static void join_words(char *line, size_t size, char **words)
{
    for (size_t used = 0; *words && used < size; words++)
        used += (size_t)snprintf(line + used, size - used, "%s%s", used ? " " : "", *words);
}

static bool run_with(job_settings settings, const tr_options *options, child *process)
{
    char line[4096];
    join_words(line, sizeof line, settings.command);
    char *base = tr_path_base(settings.trace.name);
    char *journals = *options->journal ? tr_path_absolute(options->journal) : tr_copy("");
    settings.trace.base = settings.sampling.base = base;
    settings.trace.outputs =
        tr_outputs_needed(options->outputs | TR_OUTPUT_OTF2, options->min_duration_ns);
    settings.trace.min_duration_ns = options->min_duration_ns;
    settings.trace.command = line;
    settings.journals = journals;
    bool ready = base && journals && adapt_options(options, journals) == 0;
    if (!ready)
        cli_failure();
    bool succeeded = ready && job_run(&settings, process);
    free(journals);
    free(base);
    return succeeded;
}

static int run(int argc, char **argv)
{
    job_settings settings = {.trace.name = "trace", .sampling.held = true};
    tr_options options = tr_options_default();
    if (tr_options_parse(&options, getenv("TRACER_OPTIONS"), "TRACER_OPTIONS") < 0)
        cli_usage("%s", tr_error());
    parse_arguments(argc, argv, &settings, &options);

    child process = {0};
    bool succeeded = run_with(settings, &options, &process);
    tr_options_free(&options);
    int status = process.pid ? child_pass_on_status(&process) : EXIT_FAILURE;
    return status == EXIT_SUCCESS && !succeeded ? EXIT_FAILURE : status;
}

const command run_command = {
    .name = "run",
    .summary = "run a command, and make one trace of all its processes",
    .help = "Usage: tracer run [-o BASE] [--options S] [--mpi]\n"
            "                  [--sample [--rate HZ] [--ptrace]] -- COMMAND...\n"
            "\n"
            "Runs a command with tracing on. Each of its processes records in BASE.parts/;\n"
            "at the end they are merged, crashed ones included, and the report goes to\n"
            "standard error. Signals are passed on to the command, and its exit status back.\n"
            "\n"
            "Options:\n"
            "  -o, --output BASE  where to write the trace (default: trace)\n"
            "  --options S        options for every process, added to TRACER_OPTIONS;\n"
            "                     OTF2 is always written, even with output=none\n"
            "  --mpi              also record MPI's calls and messages, in unchanged programs\n"
            "  --sample           also sample the stacks, which needs no instrumentation\n"
            "  --rate HZ          samples per second of a thread's CPU time\n"
            "  --ptrace           sample by stopping threads, in place of perf events;\n"
            "                     a stop can cut a long read or write short\n"
            "\n"
            "Example:\n"
            "  tracer run -o build-trace -- make -j8\n",
    .run = run,
};
