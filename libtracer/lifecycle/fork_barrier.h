/* The process's background threads as a whole: how many there are, and whether any is at work.
 *
 * A host of one thread may fork at any time, and trust that nothing is locked or half done in the
 * child. Not every malloc guards itself against a fork, nor does stdio or libotf2. So a fork comes
 * only while every background thread rests, which means that it only waits for a chunk. */
#ifndef TR_LIFECYCLE_FORK_BARRIER_H
#define TR_LIFECYCLE_FORK_BARRIER_H

#include <stdbool.h>

/* Call this before making the thread, whose very start may allocate. It counts as at work. */
void tr_barrier_join(void);
void tr_barrier_leave(bool concluded);
unsigned tr_barrier_size(void);

/* For a thread that holds no lock. The second waits while a fork is under way. A thread that goes
 * to conclude, by writing the trace, does not rest again. */
void tr_barrier_rest(void);
void tr_barrier_work(bool to_conclude);

/* Around a fork. The first waits until every thread rests, so the caller holds no lock. */
void tr_barrier_halt(void);
void tr_barrier_resume(void);
void tr_barrier_forget(void); /* in the child */

#endif
