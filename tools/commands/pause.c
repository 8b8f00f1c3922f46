/* tracer pause and tracer resume. */
#include <errno.h>
#include <stdlib.h>

#include "common/cli.h"
#include "input/input.h"
#include "journal/journal.h"

static int switch_recording(int argc, char **argv, bool paused)
{
    static const struct option options[] = {{"force", no_argument, NULL, 'f'}, {0}};
    bool force = false;
    while (cli_option(argc, argv, "", options) != -1)
        force = true;

    tr_journal_facts facts;
    char *path = input_find_journal(cli_operand(argc, argv, "TRACE"), force);
    int result = path ? tr_journal_probe(path, &facts) : -1;
    if (result == 0 && !facts.live && !facts.foreign)
        result =
            tr_fail(ESRCH, "the process of %s is gone; `tracer recover` makes its trace", path);
    if (result == 0)
        result = tr_journal_set_paused(path, paused);
    free(path);
    return result < 0 ? cli_failure() : EXIT_SUCCESS;
}

static int run_pause(int argc, char **argv)
{
    return switch_recording(argc, argv, true);
}

static int run_resume(int argc, char **argv)
{
    return switch_recording(argc, argv, false);
}

const command pause_command = {
    .name = "pause",
    .summary = "stop a running process from recording phases",
    .help = "Usage: tracer pause [--force] TRACE\n"
            "\n"
            "Stops a running process from recording the phases that begin from now on.\n"
            "Counters and the collector's time go on. This needs write access to the journal.\n"
            "\n"
            "Options:\n"
            "  --force  take the journal of another host\n"
            "\n"
            "Example:\n"
            "  tracer pause out/server\n",
    .run = run_pause,
};

const command resume_command = {
    .name = "resume",
    .summary = "let a paused process record phases again",
    .help = "Usage: tracer resume [--force] TRACE\n"
            "\n"
            "Lets a paused process record the phases that begin from now on.\n"
            "\n"
            "Options:\n"
            "  --force  take the journal of another host\n"
            "\n"
            "Example:\n"
            "  tracer resume out/server; sleep 10; tracer pause out/server\n",
    .run = run_resume,
};
