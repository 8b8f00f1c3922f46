/* The events of another program's Chrome JSON, as the Trace Event Format defines them. */
#ifndef TOOLS_IMPORT_FOREIGN_H
#define TOOLS_IMPORT_FOREIGN_H

#include "import/record.h"
#include "import/threads.h"

/* Times may be negative, so records have this added to theirs. */
#define FOREIGN_BIAS_NS (UINT64_C(1) << 62)

/* Adds the event's record, or counts it as skipped in the trace's run. */
int foreign_take(const flat_object *event, tr_trace *trace, thread_table *threads,
                 record_list *records);

#endif
