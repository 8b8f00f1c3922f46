/* tracer run: one trace of all the processes of a command. */
#include "common/cli.h"
#include "run/request.h"

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, RUN_OPTIONS, {0}};
    run_request asked = run_request_new();
    asked.job.trace.name = "trace";
    for (int option; (option = cli_option(argc, argv, "+o:", options)) != -1;)
        if (!run_request_take(&asked, option))
            asked.job.trace.name = cli_base(optarg);
    run_request_check(&asked);
    if (optind == argc)
        cli_usage("COMMAND is missing");
    asked.job.command = argv + optind;
    int status = run_request_perform(&asked);
    run_request_free(&asked);
    return status;
}

const command run_command = {
    .name = "run",
    .summary = "run a command, and make one trace of all its processes",
    .help = "Usage: tracer run [-o BASE] [--options S] [--processes] [--mpi]\n"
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
            "  --processes        also make a phase of each process, in unchanged programs:\n"
            "                     which file of a build was slow, and how many cores were busy\n"
            "  --mpi              also record MPI's calls and messages, in unchanged programs\n"
            "  --sample           also sample the stacks, which needs no instrumentation\n"
            "  --rate HZ          samples per second of a thread's CPU time\n"
            "  --ptrace           sample by stopping threads, in place of perf events;\n"
            "                     a stop can cut a long read or write short\n"
            "\n"
            "Example:\n"
            "  tracer run -o build-trace --processes -- make -j8\n",
    .run = run,
};
