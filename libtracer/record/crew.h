/* The process's writer threads as a whole: how many there are, and whether any is at work.
 *
 * A host of one thread may fork at any time, and trust that nothing is locked or half done in the
 * child. Not every malloc guards itself against a fork, nor does stdio or libotf2. So a fork comes
 * only while every writer rests, and a resting writer does nothing but wait for a chunk. */
#ifndef TR_RECORD_CREW_H
#define TR_RECORD_CREW_H

#include <stdbool.h>

/* Call this before making the thread, whose very start may allocate. It counts as at work. */
void tr_crew_join(void);
void tr_crew_leave(bool concluded);
unsigned tr_crew_size(void);

/* For a writer that holds no lock. The second waits while a fork is under way. A writer that goes
 * to conclude, by writing the trace, does not rest again. */
void tr_crew_rest(void);
void tr_crew_work(bool to_conclude);

/* Around a fork, under the registry's lock alone. The first waits until every writer rests. */
void tr_crew_halt(void);
void tr_crew_resume(void);
void tr_crew_forget(void); /* in the child */

#endif
