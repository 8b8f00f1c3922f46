/* A summary as JSON: the report's, and that of BASE.profile.json. */
#ifndef TR_PROFILE_JSON_H
#define TR_PROFILE_JSON_H

#include "profile/summary.h"

/* How every one begins, and so how a file is known for a profile. */
#define TR_JSON_OPENING "{\"format\": 1, \"generator\": \"libtracer\","

typedef enum { TR_BY_PHASE, TR_BY_GROUP, TR_BY_THREAD, TR_BY_PROCESS } tr_grouping;

/* Which rows a report lists. Zeros are all the phases. */
typedef struct {
    tr_grouping by;
    double threshold; /* 0..1: rows and nodes with a smaller share of the busy time are left out */
} tr_view;

/* In the order of their enumerations, and ended by NULL. */
extern const char *const tr_grouping_names[];
extern const char *const tr_kind_names[];

const tr_row *tr_view_rows(const tr_view *view, const tr_summary *summary, size_t *count);
bool tr_view_shows(const tr_view *view, const tr_summary *summary, tr_lane_kind kind,
                   uint64_t total_ns);

/* The member "counters" or "gauges", for the whole run. */
void tr_json_readings(FILE *out, const tr_summary *summary, tr_metric_kind kind);

/* The member "channels". */
void tr_json_channels(FILE *out, const tr_summary *summary);

void tr_summary_json(FILE *out, const tr_summary *summary, const tr_view *view);

#endif
