#include "record/crew.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_uint size;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static unsigned at_work, concluding;
static bool halted;

/* This cannot wait for a fork, since the caller may hold a lock that the fork needs next. But then
 * the host has another thread of its own. */
void tr_crew_join(void)
{
    size++;
    pthread_mutex_lock(&lock);
    at_work++;
    pthread_mutex_unlock(&lock);
}

void tr_crew_leave(bool concluded)
{
    size--;
    pthread_mutex_lock(&lock);
    at_work--;
    concluding -= concluded;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

unsigned tr_crew_size(void)
{
    return size;
}

void tr_crew_rest(void)
{
    pthread_mutex_lock(&lock);
    at_work--;
    if (halted)
        pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void tr_crew_work(bool to_conclude)
{
    pthread_mutex_lock(&lock);
    while (halted)
        pthread_cond_wait(&changed, &lock);
    at_work++;
    concluding += to_conclude;
    pthread_mutex_unlock(&lock);
}

/* Writing a trace may take long, so the other writers go on until that is done. */
void tr_crew_halt(void)
{
    pthread_mutex_lock(&lock);
    while (concluding > 0)
        pthread_cond_wait(&changed, &lock);
    halted = true;
    while (at_work > 0)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

void tr_crew_resume(void)
{
    pthread_mutex_lock(&lock);
    halted = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void tr_crew_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    size = at_work = concluding = 0;
    halted = false;
}
