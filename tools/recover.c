/* tracer recover. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/os.h"
#include "base/text.h"
#include "cli.h"
#include "input.h"
#include "journal/journal.h"
#include "record/publish.h"

/* Beside the journal, wherever that now is; or where the run meant, if it kept its journal apart.
 * A run that was put by as BASE.crashed.journal stays apart from the run that followed it. */
static char *default_base(const char *path, const tr_identity *identity)
{
    if (*identity->base)
        return tr_format("%s%s", identity->base,
                         tr_ends_with(path, ".crashed.journal") ? ".crashed" : "");
    char *name = tr_ends_with(path, ".journal")
                     ? tr_format("%.*s", (int)(strlen(path) - strlen(".journal")), path)
                     : tr_format("%s.recovered", path);
    char *base = name ? tr_path_base(name) : NULL;
    free(name);
    return base;
}

static void remove_journal(int fd, const char *path, const tr_run *run)
{
    if (run->damaged_parts > 0) {
        input_warn(path, run);
        cli_say("the damaged journal is kept");
    } else if (tr_is_same_file(fd, path) && unlink(path) < 0) {
        cli_say("warning: cannot remove %s: %s", path, strerror(errno));
    }
}

static int recover(int fd, const char *path, const char *output)
{
    tr_journal_facts facts;
    if (tr_journal_probe_fd(fd, path, &facts) < 0)
        return -1;
    if (facts.live)
        return tr_fail(EBUSY,
                       "process %" PRIu32 " is still recording to %s; `tracer convert --to otf2` "
                       "takes a copy",
                       facts.identity.pid, path);
    if (!tr_os_lock(fd, TR_LOCK_RECOVERY))
        return tr_fail(EBUSY, "another process is recovering %s", path);

    char *base = output ? tr_path_base(output) : default_base(path, &facts.identity);
    if (!base)
        return -1;
    tr_run run = {0};
    tr_publication what = {fd, path, base, facts.identity.outputs, false, cli_progress};
    int result = tr_outputs_check(base, what.outputs) < 0 ? -1 : tr_publish(&what, &run);
    if (result == 0) {
        remove_journal(fd, path, &run);
        cli_say("recovered %s%s", base,
                what.outputs & TR_OUTPUT_OTF2  ? ".otf2"
                : what.outputs & TR_OUTPUT_OTF ? ".otf"
                                               : ".profile.json");
    } else {
        tr_fail(errno, "%s; the journal is kept, and -o writes the trace elsewhere", tr_error());
    }
    free(base);
    return result;
}

static int run_recover(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"force", no_argument, NULL, 'f'}, {0}};
    const char *output = NULL;
    bool force = false;
    for (int option; (option = cli_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        force |= option == 'f';
    }
    char *path = input_find_journal(cli_operand(argc, argv, "TRACE"), force);
    if (!path)
        return cli_failure();

    /* A journal on a read-only disk can still be recovered elsewhere. */
    int fd = open(path, O_RDWR | O_CLOEXEC);
    fd = fd < 0 ? open(path, O_RDONLY | O_CLOEXEC) : fd;
    int result = fd < 0 ? tr_fail_errno("cannot read %s", path) : recover(fd, path, output);
    if (fd >= 0)
        close(fd);
    free(path);
    return result < 0 ? cli_failure() : EXIT_SUCCESS;
}

const command recover_command = {
    "recover",
    "make the trace of a run that crashed",
    "Usage: tracer recover [-o BASE] [--force] TRACE\n"
    "Turn the journal of a run that did not finish into its trace, and then remove the journal.\n\n"
    "Options:\n"
    "  -o, --output BASE  write the trace there, not where the run would have\n"
    "  --force            take the journal of another host, whose process you know is gone\n\n"
    "Example:\n"
    "  tracer recover out/server && tracer report out/server\n",
    run_recover,
};
