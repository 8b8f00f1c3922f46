#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "cli.h"
#include "export/stretch.h"
#include "input.h"
#include "overwrite.h"
#include "stream/driver.h"
#include "viewer/page.h"

typedef struct {
    const char *trace, *out;
    stretch part;
} request;

static request parse(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"from", required_argument, NULL, 'f'},
                                            {"until", required_argument, NULL, 'u'},
                                            {0}};
    request asked = {0};
    for (int option; (option = cli_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            asked.out = cli_path(optarg);
        else if (option == 'f')
            stretch_from(&asked.part, optarg);
        else
            stretch_until(&asked.part, optarg);
    }
    asked.trace = cli_operand(argc, argv, "TRACE");
    if (asked.out && !*asked.out)
        cli_usage("-o needs a file name, and was given an empty one");
    return asked;
}

/* BASE.html. The user did not name it, so it may replace only an earlier page. */
static char *default_path(const char *input)
{
    char *base = input_base(input);
    char *path = base ? tr_format("%s.html", base) : NULL;
    free(base);
    if (path && access(path, F_OK) == 0 && !page_is_at(path)) {
        tr_fail(EEXIST, "%s exists and is not a page of tracer's; name the page with -o", path);
        free(path);
        return NULL;
    }
    return path;
}

static void say_what_is_left_out(const timeline *drawn)
{
    if (drawn->spans.grain_ns)
        cli_say("the timeline merges phases that together last under %s; --from and --until give "
                "the detail",
                tr_duration_text(drawn->spans.grain_ns).text);
    if (drawn->spans_crowded_out)
        cli_say("spans that are not drawn, since %d others were open: %" PRIu64, TR_SPAN_ROWS,
                drawn->spans_crowded_out);
    if (drawn->annotations_left_out)
        cli_say("annotations left out, to keep the page small: %" PRIu64,
                drawn->annotations_left_out);
}

static int view_source(const request *asked, const char *input, tr_source *source, output *out)
{
    timeline drawn = {0};
    tr_summary *summary = NULL;
    page_content content = {
        .name = asked->trace,
        .trace = &source->trace,
        .drawn = &drawn,
        .origin_ns = source->trace.run.start_ns,
    };
    tr_sink *both = tr_tee(tr_profile_sink(&summary), timeline_sink(&drawn));
    int result = both ? tr_connect(source, both) : -1;
    tr_sink_free(both);
    if (result == 0) {
        input_warn(asked->trace, &source->trace.run);
        say_what_is_left_out(&drawn);
        const tr_run *run = &source->trace.run;
        tr_summary *whole =
            run->min_duration_ns && !run->start_dropped ? input_whole_profile(input, run) : NULL;
        content.summary = whole ? whole : summary;
        result = page_write(out, &content);
        tr_summary_free(whole);
    }
    tr_summary_free(summary);
    timeline_free(&drawn);
    return result;
}

static int view_timeline(const request *asked, const char *input, output *out)
{
    tr_source *source = stretch_source(asked->part, asked->trace);
    int result = source ? view_source(asked, input, source, out) : -1;
    tr_source_free(source);
    return result;
}

static int view_profile(const request *asked, output *out)
{
    static const tr_trace no_trace;
    static const timeline no_timeline;
    tr_summary *summary = input_summary(asked->trace);
    if (!summary)
        return -1;
    int result = page_write(out, &(page_content){.name = asked->trace,
                                                 .summary = summary,
                                                 .trace = &no_trace,
                                                 .drawn = &no_timeline,
                                                 .origin_ns = summary->run.start_ns});
    tr_summary_free(summary);
    return result;
}

static int view(const request *asked, const char *input, input_kind kind, const char *path)
{
    if (refuse_same_file(path, input) < 0 || refuse_trace_file(path) < 0)
        return -1;
    output *out = output_open(path);
    if (!out)
        return -1;
    bool is_profile = stretch_is_profile(asked->part, input, kind);
    int result = is_profile ? view_profile(asked, out) : view_timeline(asked, input, out);
    output_free(out);
    if (result == 0 && !asked->out)
        puts(path);
    return result;
}

static int run(int argc, char **argv)
{
    request asked = parse(argc, argv);
    input_kind kind;
    char *input = input_find(asked.trace, &kind);
    if (!input)
        return cli_failure();
    char *path = asked.out ? tr_copy(asked.out) : default_path(input);
    int status = path && view(&asked, input, kind, path) == 0 ? EXIT_SUCCESS : cli_failure();
    free(path);
    free(input);
    return status;
}

const command view_command = {
    .name = "view",
    .summary = "write a trace as one HTML page: timeline, flame graph and table",
    .help = "Usage: tracer view [-o FILE.html] [--from T] [--until T] TRACE\n"
            "\n"
            "Writes one HTML file that needs no server and no network. Open it in a browser.\n"
            "\n"
            "Options:\n"
            "  -o, --output FILE  where to write it, or - for standard output; without this,\n"
            "                     it goes to BASE.html and that name is printed\n"
            "  --from T           leave out what is before T, counted from the trace's start\n"
            "  --until T          leave out what is after T, counted from the trace's start\n"
            "\n"
            "Example:\n"
            "  xdg-open \"$(tracer view --from 1.5s --until 1.6s run)\"\n",
    .run = run,
};
