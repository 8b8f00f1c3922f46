/* puppet OPTIONS: records to the base "out" what its input says, on a clock that the input sets.
 *
 * A line is a thread, a time in nanoseconds from the start, the code of a letter, and three
 * numbers. The threads take their turns in the order of the lines. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <tracer.h>
#include <unistd.h>

#include "scenes.h"

enum { THREADS = 4, NAMES = 4, MOST_STEPS = 1 << 20 };

typedef struct {
    uint64_t thread, ns, letter, a, b, c;
} step;

static step steps[MOST_STEPS];
static size_t count, turn;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turned = PTHREAD_COND_INITIALIZER;

static tracer_t *tracer;
static tracer_phase_t *phases[NAMES];
static tracer_channel_t *channels[NAMES];
static tracer_span_t spans[MOST_STEPS];
static _Atomic uint64_t start_ns, since_start_ns;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    uint64_t ns = start_ns + since_start_ns;
    if (clock != CLOCK_MONOTONIC || !start_ns)
        return (int)syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    return 0;
}

static void perform(const step *s)
{
    since_start_ns = s->ns;
    switch (s->letter) {
    case '(':
        return tracer_phase_begin(phases[s->a]);
    case ')':
        return tracer_phase_end(phases[s->a]);
    case '[':
        spans[s->a] = tracer_span_begin(phases[s->b], spans[s->c]);
        return;
    case ']':
        return tracer_span_end(tracer, spans[s->a]);
    case ':':
        return tracer_span_annotate(tracer, spans[s->a], "key", s->b ? "\xce\xbb" : "");
    case '>':
        return tracer_channel_send(channels[s->a], s->b, s->c);
    case '<':
        return tracer_channel_receive(channels[s->a], s->b);
    case 'p':
        return s->a ? tracer_pause(tracer) : tracer_resume(tracer);
    case 'k':
        raise(SIGKILL);
        return;
    default:
        abort();
    }
}

static void *take_turns(void *thread)
{
    pthread_mutex_lock(&lock);
    while (turn < count) {
        while (turn < count && steps[turn].thread == *(uint64_t *)thread)
            perform(&steps[turn++]);
        pthread_cond_broadcast(&turned);
        while (turn < count && steps[turn].thread != *(uint64_t *)thread)
            pthread_cond_wait(&turned, &lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void read_steps(void)
{
    for (char line[128]; fgets(line, sizeof line, stdin); count++) {
        step *s = &steps[count];
        uint64_t *fields[] = {&s->thread, &s->ns, &s->letter, &s->a, &s->b, &s->c};
        char *next = line;
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
            *fields[i] = strtoull(next, &next, 10);
    }
}

int main(int argc, char **argv)
{
    struct timespec now;
    read_steps();
    clock_gettime(CLOCK_MONOTONIC, &now);
    start_ns = (uint64_t)(now.tv_sec + 1) * 1000000000;
    EXPECT(argc == 2 && (tracer = tracer_open("out", argv[1])));
    for (int i = 0; i < NAMES; i++) {
        phases[i] = tracer_phase_define(tracer, (char[]){(char)('A' + i), 0});
        channels[i] = tracer_channel_define(tracer, (char[]){(char)('a' + i), 0});
    }
    static uint64_t numbers[THREADS] = {0, 1, 2, 3};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, take_turns, &numbers[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(tracer_close(tracer) == 0);
    return 0;
}
