/* A profile as the sink of an event stream. */
#include "profile/summary.h"

typedef struct {
    tr_sink sink;
    tr_profile *profile;
    uint32_t lane;
} profile_sink;

static int begin_lane(tr_sink *sink, uint32_t lane)
{
    ((profile_sink *)sink)->lane = lane;
    return 0;
}

static int fold(tr_sink *sink, const tr_event *events, size_t count)
{
    profile_sink *self = (profile_sink *)sink;
    return tr_profile_fold(self->profile, self->lane, events, count);
}

tr_summary *tr_summarize_source(tr_source *source)
{
    profile_sink self = {
        .sink = {.begin_lane = begin_lane, .events = fold},
        .profile = tr_profile_new(&source->trace, SIZE_MAX),
    };
    bool played = self.profile && tr_connect(source, &self.sink) == 0;
    tr_summary *summary = played ? tr_summarize(self.profile) : NULL;
    tr_profile_free(self.profile);
    return summary;
}
