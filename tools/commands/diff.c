/* tracer diff: did the change make the program faster, or is that noise? */
#include <stdlib.h>

#include "common/cli.h"
#include "diff/request.h"
#include "diff/side.h"

/* Options may stand on either side of --vs. */
static side parse_side(int argc, char **argv, diff_request *asked)
{
    static const struct option options[] = {DIFF_OPTIONS, {0}};
    optind = 0;
    for (int option; (option = cli_option(argc, argv, "", options)) != -1;)
        diff_request_take(asked, option);
    return (side){argv + optind, (size_t)(argc - optind)};
}

static void parse(int argc, char **argv, diff_request *asked, side sides[SIDES])
{
    int separator = side_find_separator(argc, argv);
    sides[BEFORE] = parse_side(separator, argv, asked);
    if (separator == argc)
        cli_usage("--vs is missing: put it between the runs before and the runs after");
    sides[AFTER] = parse_side(argc - separator, argv + separator, asked);
    if (sides[BEFORE].count == 0 || sides[AFTER].count == 0)
        cli_usage("TRACE is missing %s --vs", sides[BEFORE].count == 0 ? "before" : "after");
}

static int add_runs(const diff_request *asked, side sides[SIDES], diff_runs *runs)
{
    if (side_drop_repeats(&sides[BEFORE]) < 0 || side_drop_repeats(&sides[AFTER]) < 0)
        return -1;
    for (diff_side which = 0; which < SIDES; which++)
        for (char **name = sides[which].names; name < sides[which].names + sides[which].count;
             name++)
            if (diff_request_add(asked, runs, which, *name, *name) < 0)
                return -1;
    return 0;
}

static int run(int argc, char **argv)
{
    diff_request asked = {0};
    side sides[SIDES];
    parse(argc, argv, &asked, sides);
    diff_runs runs = {0};
    int status =
        add_runs(&asked, sides, &runs) < 0 ? cli_failure() : diff_request_judge(&asked, &runs);
    diff_runs_free(&runs);
    return status;
}

const command diff_command = {
    .name = "diff",
    .summary = "compare recorded runs, and tell real changes from noise",
    .help = "Usage: tracer diff [OPTION]... TRACE... --vs TRACE...\n"
            "\n"
            "Compares the runs before --vs with those after it: first the answer, then the few\n"
            "phases that explain it. Judging noise takes several runs a side, which\n"
            "`tracer compare` makes for you.\n"
            "\n"
            "Options:\n" DIFF_OPTIONS_HELP "\n"
            "Example:\n"
            "  tracer diff --fail-above 5 old/*.otf2 --vs new/*.otf2\n",
    .run = run,
};
