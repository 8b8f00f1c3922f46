#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "cli.h"
#include "export/overwrite.h"
#include "merge/merge.h"
#include "otf/otf.h"

static int merge(char **names, const char *output, const char *align)
{
    char *base = tr_path_base(output);
    tr_sink *sink = base && refuse_base_of_journal(base) == 0 ? tr_otf2_sink(base) : NULL;
    part_list parts = {0};
    int result = sink ? 0 : -1;
    for (; *names && result == 0; names++)
        result = parts_add(&parts, *names, base);
    if (result == 0)
        result = merge_parts(&parts, align, sink, output);
    int status = result < 0 ? cli_failure() : EXIT_SUCCESS;
    parts_free(&parts);
    tr_sink_free(sink);
    free(base);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"align", required_argument, NULL, 'a'},
        {0},
    };
    const char *output = NULL, *align = NULL;
    for (int option; (option = cli_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        else
            align = optarg;
    }
    if (!output || !*output)
        cli_usage("-o BASE is missing: it says where the merged trace goes");
    if (strcmp(output, "-") == 0)
        cli_usage("a trace is several files, so -o must be a base name, not '-'");
    if (optind == argc)
        cli_usage("TRACE or FOLDER is missing");
    return merge(argv + optind, output, align);
}

const command merge_command = {
    .name = "merge",
    .summary = "make one trace of the traces of many processes",
    .help = "Usage: tracer merge -o BASE [--align PHASE] TRACE|FOLDER...\n"
            "\n"
            "Makes one OTF2 archive of traces and journals, or of those in a folder and its\n"
            "subfolders. Only an input that -o names is changed. Traces of one boot line up\n"
            "by the monotonic clock, others by wall time.\n"
            "\n"
            "Options:\n"
            "  -o, --output BASE  where to write the merged trace\n"
            "  --align PHASE      correct offset and drift between hosts by the first and\n"
            "                     last end of a phase that all share, such as a barrier\n"
            "\n"
            "Example:\n"
            "  TRACER_BASE=ranks/%r mpirun -x TRACER_BASE ./solver\n"
            "  tracer merge -o job --align barrier ranks\n",
    .run = run,
};
