#include "otf/otf2_schema.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

const char *const tr_otf2_lane_kinds[TR_LANE_KINDS] = {
    [TR_LANE_THREAD] = "thread",
    [TR_LANE_GC] = "gc",
    [TR_LANE_SAMPLES] = "samples",
};

typedef struct {
    const char *name;
    size_t offset;
    enum { FLAG, UINT32, UINT64, INT64 } type;
} property;

#define AT(member) offsetof(tr_otf2_properties, member)

static const property known[] = {
    {"TRACER::START_NS", AT(run.start_ns), UINT64},
    {"TRACER::END_NS", AT(run.end_ns), UINT64},
    {"TRACER::WALL_OFFSET_NS", AT(run.wall_offset_ns), INT64},
    {"TRACER::COMPLETE", AT(run.complete), FLAG},
    {"TRACER::LIVE", AT(run.live), FLAG},
    {"TRACER::START_DROPPED", AT(run.start_dropped), FLAG},
    {"TRACER::UNCLOSED", AT(run.unclosed), UINT64},
    {"TRACER::STRAY_ENDS", AT(run.stray_ends), UINT64},
    {"TRACER::LOST_EVENTS", AT(run.lost_events), UINT64},
    {"TRACER::DAMAGED_PARTS", AT(run.damaged_parts), UINT64},
    {"TRACER::SKIPPED_RECORDS", AT(run.skipped_records), UINT64},
    {"TRACER::PAIR_PS", AT(run.pair_ps), UINT32},
    {"TRACER::INNER_PS", AT(run.inner_ps), UINT32},
    {"TRACER::SAMPLE_PERIOD_NS", AT(run.sample_period_ns), UINT64},
    {"TRACER::SAMPLES", AT(run.samples), UINT64},
    {"TRACER::BROKEN_STACKS", AT(run.broken_stacks), UINT64},
    {"TRACER::NOTE_STRINGS", AT(note_count), UINT32},
};

static void format_value(char *text, size_t size, const property *row, const void *value)
{
    switch (row->type) {
    case FLAG:
        snprintf(text, size, "%s", *(const bool *)value ? "true" : "false");
        break;
    case UINT32:
        snprintf(text, size, "%" PRIu32, *(const uint32_t *)value);
        break;
    case UINT64:
        snprintf(text, size, "%" PRIu64, *(const uint64_t *)value);
        break;
    case INT64:
        snprintf(text, size, "%" PRId64, *(const int64_t *)value);
        break;
    }
}

static void parse_value(const char *text, const property *row, void *value)
{
    switch (row->type) {
    case FLAG:
        *(bool *)value = strcmp(text, "true") == 0;
        break;
    case UINT32:
        *(uint32_t *)value = (uint32_t)strtoul(text, NULL, 10);
        break;
    case UINT64:
        *(uint64_t *)value = strtoull(text, NULL, 10);
        break;
    case INT64:
        *(int64_t *)value = strtoll(text, NULL, 10);
        break;
    }
}

void tr_otf2_write_properties(OTF2_Archive *archive, const tr_otf2_properties *properties,
                              tr_error_scope *errors)
{
    for (const property *row = known; row < known + TR_COUNT(known); row++) {
        char text[24];
        format_value(text, sizeof text, row, (const char *)properties + row->offset);
        tr_errors_ok(errors, OTF2_Archive_SetProperty(archive, row->name, text, false));
    }
}

static const property *find_property(const char *name)
{
    for (const property *row = known; row < known + TR_COUNT(known); row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

bool tr_otf2_read_properties(OTF2_Reader *reader, tr_otf2_properties *properties,
                             tr_error_scope *errors)
{
    *properties = (tr_otf2_properties){0};
    uint32_t count = 0;
    char **names = NULL;
    if (!tr_errors_ok(errors, OTF2_Reader_GetPropertyNames(reader, &count, &names)))
        return false;

    bool ours = false;
    for (uint32_t i = 0; i < count; i++) {
        const property *row = find_property(names[i]);
        char *text = NULL;
        if (row && tr_errors_ok(errors, OTF2_Reader_GetProperty(reader, row->name, &text)) &&
            text) {
            parse_value(text, row, (char *)properties + row->offset);
            ours = true;
        }
        free(text);
    }
    free((void *)names);
    return ours;
}
