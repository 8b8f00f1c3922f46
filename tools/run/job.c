#include "run/job.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/options.h"
#include "cli.h"
#include "export/overwrite.h"
#include "input.h"
#include "merge/merge.h"
#include "otf/otf.h"
#include "record/publish.h"
#include "run/environment.h"
#include "run/folder.h"

extern const command report_command;

typedef struct {
    const job_settings *settings;
    parts_folder folder;
    part_list parts;
    bool failed;
} job;

static bool check(job *self, int result)
{
    if (result < 0) {
        cli_failure();
        self->failed = true;
    }
    return result >= 0;
}

/* Tells whether the command ran. */
static bool execute(job *self, child *process)
{
    const job_settings *settings = self->settings;
    if (!check(self, child_start(process, settings->command))) {
        process->pid = 0;
        return false;
    }
    sampler *samples = settings->sample ? sampler_attach(process->pid, &settings->sampling) : NULL;
    bool ready = check(self, settings->sample && !samples ? -1 : 0);
    child_release(process, ready);
    if (samples)
        check(self, sampler_watch(samples, 0, NULL));
    child_wait(process);

    if (!ready) {
        process->pid = 0;
    } else if (process->exec_error) {
        cli_say("cannot run %s: %s", settings->command[0], strerror(process->exec_error));
        sampler_free(samples);
    } else if (samples) {
        tr_source *source = sampler_finish(samples);
        check(self, source ? parts_add_source(&self->parts, source) : -1);
    }
    return ready && !process->exec_error;
}

static tr_sink *open_timelines(const job_settings *settings)
{
    tr_sink *otf2 = tr_otf2_sink(settings->base);
    if (!otf2 || !(settings->outputs & TR_OUTPUT_OTF))
        return otf2;
    tr_sink *classic = tr_otf_sink(settings->base);
    if (classic)
        return tr_tee(otf2, classic);
    tr_sink_free(otf2);
    return NULL;
}

static int write_profile(const char *anchor, const char *base)
{
    tr_summary *summary = input_summary(anchor);
    int result = summary ? tr_summary_save(summary, base) : -1;
    tr_summary_free(summary);
    return result;
}

/* What was not asked for is removed, so that the base is never a mix of two runs. */
static int write_outputs(job *self, const char *anchor)
{
    const job_settings *settings = self->settings;
    tr_sink *sink = open_timelines(settings);
    int result = sink ? merge_parts(&self->parts, NULL, sink, settings->name) : -1;
    tr_sink_free(sink);
    if (result < 0 || (!(settings->outputs & TR_OUTPUT_OTF) && tr_otf_remove(settings->base) < 0))
        return -1;
    return settings->outputs & TR_OUTPUT_PROFILE ? write_profile(anchor, settings->base)
                                                 : tr_summary_remove(settings->base);
}

/* Standard output is the command's alone. */
static void report(job *self, char *anchor)
{
    char *arguments[] = {"report", anchor, NULL};
    dup2(STDERR_FILENO, STDOUT_FILENO);
    optind = 0;
    self->failed |= report_command.run(2, arguments) != EXIT_SUCCESS;

    /* Left to `main`, a failed write would replace the command's exit status. */
    self->failed |= fflush(stdout) != 0 || ferror(stdout);
    clearerr(stdout);
}

static void tell_parts_kept(const job *self, const char *why)
{
    const job_settings *settings = self->settings;
    cli_say("%s, so the parts are kept; `tracer merge -o %s %s%s%s` merges them again", why,
            settings->name, self->folder.path, *settings->journals ? " " : "", settings->journals);
}

static bool any_skipped(const part_list *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        if (parts->items[i].skipped)
            return true;
    return false;
}

static void make_trace(job *self, char *anchor)
{
    size_t live = folder_count_live(&self->parts); /* beforehand: one may end while we merge */
    if (!check(self, write_outputs(self, anchor))) {
        tell_parts_kept(self, "the trace could not be written");
        return;
    }
    if (live > 0)
        tell_parts_kept(self, "a process outlives the command, or may do so on another host");
    else if (any_skipped(&self->parts))
        tell_parts_kept(self, "the trace lacks a process");
    else if (check(self, folder_remove_parts(&self->folder, &self->parts)) &&
             !folder_is_empty(&self->folder))
        cli_say("warning: %s keeps what is not in the trace: late processes, or those that chose "
                "an output without OTF2",
                self->folder.path);
    report(self, anchor);
}

static void tell_nothing_recorded(const job *self)
{
    if (!folder_is_empty(&self->folder))
        cli_say("nothing recorded OTF2, so no trace was written; other output is in %s. Add "
                "--options output=otf2 to override the program's choice",
                self->folder.path);
    else
        cli_say("nothing was recorded, so no trace was written. Instrument the program (with "
                "TRACER_SITE, or -finstrument-functions and -ltracer-functions) and leave its base "
                "to TRACER_BASE, or add --sample to profile it as it is");
}

static void conclude(job *self)
{
    /* A reader of our messages that has left, such as `head`, must not cost the trace. */
    signal(SIGPIPE, SIG_IGN);

    char *anchor = tr_format("%s.otf2", self->settings->base);
    if (check(self, anchor ? folder_list(&self->folder, &self->parts) : -1)) {
        if (self->parts.count > 0)
            make_trace(self, anchor);
        else
            tell_nothing_recorded(self);
    }
    free(anchor);
}

bool job_run(const job_settings *settings, child *process)
{
    job *self = &(job){.settings = settings};
    if (!check(self, refuse_base_of_journal(settings->base)) ||
        !check(self, tr_outputs_check(settings->base, settings->outputs | TR_OUTPUT_OTF2)))
        return false;
    if (check(self, folder_open(&self->folder, settings->base, settings->journals, &self->parts)) &&
        check(self, environment_set_parts(self->folder.path)) && execute(self, process))
        conclude(self);
    parts_free(&self->parts);
    folder_close(&self->folder);
    return !self->failed;
}
