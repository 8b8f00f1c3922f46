/* The OTF2 reader. libotf2 may read a cut file for ever, so every read has a limit. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "otf/otf.h"
#include "otf/otf2_events.h"
#include "otf/otf2_files.h"
#include "otf/place.h"

enum {
    SMALLEST_RECORD = 2,
    STRIDE = 1 << 18, /* records between reports of progress */
};

typedef struct {
    tr_source source;
    char *anchor, *base;
    OTF2_Reader *reader;
    OTF2_EvtReaderCallbacks *callbacks;
    tr_otf2_catalog catalog;
    tr_otf2_player player;
    double records_declared, records_read;
} otf2_source;

/* More records than the file BASE + `suffix` can hold, or 0 if there is no such file. */
static uint64_t record_limit(const otf2_source *self, const char *suffix)
{
    tr_filename path;
    struct stat status;
    if (tr_filename_join(&path, self->base, suffix) < 0 || stat(path.text, &status) < 0 ||
        !S_ISREG(status.st_mode))
        return 0;
    return (uint64_t)status.st_size / SMALLEST_RECORD;
}

static uint64_t location_limit(const otf2_source *self, uint64_t location, const char *type)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, "/%" PRIu64 ".%s", location, type);
    return record_limit(self, suffix);
}

/* Reading them is what makes libotf2 apply a location's id mappings and clock offsets. */
static bool read_local_definitions(otf2_source *self, uint64_t location, tr_error_scope *errors)
{
    uint64_t limit = self->catalog.ours ? 0 : location_limit(self, location, "def"), read = 0;
    if (limit == 0)
        return true;
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(self->reader, location);
    if (!tr_errors_got(errors, reader))
        return false;
    tr_errors_ok(errors, OTF2_Reader_ReadLocalDefinitions(self->reader, reader, limit, &read));
    tr_errors_ok(errors, OTF2_Reader_CloseDefReader(self->reader, reader));
    return tr_errors_ok(errors, read < limit ? OTF2_SUCCESS : OTF2_ERROR_INVALID_DATA);
}

/* Gives the number of records read. */
static uint64_t read_records(otf2_source *self, uint64_t location, uint64_t limit,
                             tr_error_scope *errors)
{
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(self->reader, location);
    if (!tr_errors_got(errors, reader))
        return 0;
    tr_errors_ok(errors, OTF2_EvtReader_SetCallbacks(reader, self->callbacks, &self->player));
    if (self->catalog.ours) {
        OTF2_EvtReader_ApplyMappingTables(reader, false);
        OTF2_EvtReader_ApplyClockOffsets(reader, false);
    }
    uint64_t total = 0;
    for (uint64_t read = STRIDE; read == STRIDE && total < limit && !errors->error; total += read) {
        read = 0;
        tr_errors_ok(errors,
                     OTF2_EvtReader_ReadEvents(reader, TR_MIN(limit - total, STRIDE), &read));
        self->records_read += (double)read;
        if (self->source.progress && self->records_read < self->records_declared)
            self->source.progress(self->records_read / self->records_declared);
    }
    OTF2_Reader_CloseEvtReader(self->reader, reader);
    return total;
}

static int play_location(otf2_source *self, const tr_otf2_location *location)
{
    /* Not every writer counts its events. */
    bool counted =
        self->catalog.ours || (location->events != 0 && location->events != OTF2_UNDEFINED_UINT64);
    uint64_t limit = location_limit(self, location->ref, "evt"), read = 0;
    if (counted)
        limit = TR_MIN(limit, location->events);

    tr_error_scope errors;
    tr_errors_begin(&errors);
    tr_otf2_player_begin(&self->player, location->lane, &errors);
    if (limit > 0 && read_local_definitions(self, location->ref, &errors))
        read = read_records(self, location->ref, limit, &errors);
    if (errors.code != 0 && !self->player.failed)
        return tr_errors_raise(&errors, "read", self->base);
    tr_errors_end(&errors);

    tr_trace *trace = &self->source.trace;
    bool damaged = errors.error || (counted ? read < location->events : read > 0 && read == limit);
    trace->run.damaged_parts += damaged;
    if (!self->catalog.ours)
        trace->run.skipped_records += tr_saturating_sub(read, self->player.used);
    return tr_otf2_player_end(&self->player, damaged);
}

static int play(tr_source *source, tr_sink *out)
{
    otf2_source *self = (otf2_source *)source;
    self->player.out = out;
    for (uint32_t i = 0; i < self->catalog.locations.count; i++) {
        const tr_otf2_location *location = TR_ROW(tr_otf2_location, &self->catalog.locations, i);
        if (location->lane != TR_NONE && play_location(self, location) < 0)
            return -1;
    }
    tr_otf2_catalog_free(&self->catalog); /* room for the sink to finish in */
    return 0;
}

static void open_locations(otf2_source *self, tr_error_scope *errors)
{
    self->callbacks = OTF2_EvtReaderCallbacks_New();
    if (!tr_errors_got(errors, self->callbacks))
        return;
    tr_otf2_player_callbacks(self->callbacks);
    for (uint32_t i = 0; i < self->catalog.locations.count; i++) {
        const tr_otf2_location *location = TR_ROW(tr_otf2_location, &self->catalog.locations, i);
        tr_errors_ok(errors, OTF2_Reader_SelectLocation(self->reader, location->ref));
        self->records_declared += (double)location->events;
    }
    tr_errors_ok(errors, OTF2_Reader_OpenDefFiles(self->reader));
    tr_errors_ok(errors, OTF2_Reader_OpenEvtFiles(self->reader));
}

static int read_command(otf2_source *self, tr_error_scope *errors)
{
    tr_trace *trace = &self->source.trace;
    char *description = NULL;
    tr_errors_ok(errors, OTF2_Reader_GetDescription(self->reader, &description));
    trace->command = tr_arena_text(&trace->arena, description);
    free(description);
    return trace->command ? 0 : -1;
}

static int fail_anchor(const otf2_source *self)
{
    return tr_fail(EINVAL,
                   "%s is damaged, or is not an OTF2 anchor file; copy or record the trace again",
                   self->anchor);
}

/* One lane's file may be lost to damage, but all of them only to a mistake. */
static int check_folder(const otf2_source *self)
{
    if (self->records_declared == 0 || access(self->base, X_OK) == 0)
        return 0;
    if (errno != ENOENT)
        return tr_fail_errno("cannot read the folder %s", self->base);
    return tr_fail(ENOENT, "cannot read %s: the folder %s is missing; copy that with it",
                   self->anchor, self->base);
}

static int open_archive(otf2_source *self)
{
    struct stat status;
    if (stat(self->anchor, &status) < 0)
        return tr_fail_errno("cannot read %s", self->anchor);
    if (!S_ISREG(status.st_mode) || status.st_size == 0 ||
        !tr_otf2_anchor_is_plausible(self->anchor, (uint64_t)status.st_size))
        return fail_anchor(self);
    uint64_t limit = record_limit(self, ".def");
    if (limit == 0)
        return tr_fail(ENOENT,
                       "cannot read %s: %s.def is missing or empty; a trace must be copied with "
                       "that and its folder",
                       self->anchor, self->base);

    tr_error_scope errors;
    tr_errors_begin(&errors);
    int result = 0;
    self->reader = OTF2_Reader_Open(self->anchor);
    bool opened = tr_errors_got(&errors, self->reader);
    if (opened && tr_errors_ok(&errors, OTF2_Reader_SetSerialCollectiveCallbacks(self->reader)))
        result = tr_otf2_catalog_read(&self->catalog, self->reader, limit, &errors);
    if (result == 0 && !errors.error && self->catalog.ours)
        result = read_command(self, &errors);
    if (result == 0 && !errors.error)
        open_locations(self, &errors);
    if (tr_errors_raise(&errors, "read", self->base) == 0)
        return result < 0 || check_folder(self) < 0 ? -1 : tr_otf2_import(&self->catalog);
    if (errors.code != 0)
        return -1;
    if (!opened)
        return fail_anchor(self);
    return tr_fail(EINVAL, "cannot read %s: %s.def is damaged; copy or record the trace again",
                   self->anchor, self->base);
}

static void destroy(tr_source *source)
{
    otf2_source *self = (otf2_source *)source;
    tr_error_scope errors;
    tr_errors_begin(&errors);
    tr_note_window_free(&self->player.notes);
    if (self->callbacks)
        OTF2_EvtReaderCallbacks_Delete(self->callbacks);
    if (self->reader)
        OTF2_Reader_Close(self->reader);
    tr_errors_end(&errors);
    tr_otf2_catalog_free(&self->catalog);
    free(self->player.totals.rows);
    free(self->anchor);
    free(self->base);
    free(self);
}

tr_source *tr_otf2_source(const char *anchor)
{
    if (!tr_ends_with(anchor, ".otf2")) {
        tr_fail(EINVAL, "cannot read %s: the name of an anchor file must end in .otf2; rename it",
                anchor);
        return NULL;
    }
    otf2_source *self = tr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->source.play = play;
    self->source.destroy = destroy;
    self->catalog.trace = &self->source.trace;
    self->player.catalog = &self->catalog;
    self->player.notes.anchor = self->anchor = tr_copy(anchor);
    self->base = tr_format("%.*s", (int)(strlen(anchor) - strlen(".otf2")), anchor);
    if (!self->anchor || !self->base || open_archive(self) < 0) {
        tr_source_free(&self->source);
        return NULL;
    }
    return &self->source;
}
