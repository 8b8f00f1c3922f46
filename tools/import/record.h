/* An event of Chrome JSON on its way to a lane: what it names is defined, but it is not yet known
 * what it lies inside, since the file may be in any order. */
#ifndef TOOLS_IMPORT_RECORD_H
#define TOOLS_IMPORT_RECORD_H

#include "import/sorter.h"

typedef enum {
    RECORD_PLAIN, /* only its contents */
    RECORD_BEGIN,
    RECORD_END,
    RECORD_COMPLETE, /* a begin that knows its length */
    RECORD_ASYNC_BEGIN,
    RECORD_ASYNC_END,
    RECORD_ASYNC_INSTANT,
} record_role;

typedef struct {
    record_role role;
    uint32_t thread;
    uint32_t phase; /* TR_NONE for an end that does not name one */
    bool resumes;
    uint64_t ns, length_ns;
    uint64_t key;         /* what the asynchronous events of one operation share */
    tr_unpacker contents; /* packed events, such as its annotations */
} record;

/* Zeros are a start. */
typedef struct {
    sorter sorter;
    tr_packer contents, packed;
    uint64_t count, first_ns, last_ns;

    /* Programs write a complete event either as it begins or as it ends. Which of the two a file
     * mostly does tells the parent from the child where they have the same times. */
    record last_complete;
    int64_t votes_for_children_first;
} record_list;

/* Adds an event, whose time does not count, to the contents of the record that is added next. */
void records_put(record_list *list, tr_event event);

int records_add(record_list *list, const record *added);

/* As sorter_next, after sorter_finish. */
int records_next(record_list *list, record *next);

void records_free(record_list *list);

/* Takes the next event out of a record's contents, or gives false. */
bool record_next_event(record *self, const tr_trace *trace, tr_event *event, tr_link *link);

/* Whether the record, which is an end, may be that of the phase. Only names count. */
bool record_may_end(const record *end, const tr_trace *trace, uint32_t phase);

/* The phase of an end that has no begin, or TR_NONE on failure. */
uint32_t record_stray_phase(const record *end, tr_trace *trace);

/* The format counts microseconds. Gives false for what is no number, or is past 146 years. */
bool parse_microseconds(const char *text, int64_t *ns);

#endif
