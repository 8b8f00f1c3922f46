/* A busy server on the socket "socket", with a thread for each connection. A request is a seed; the
 * reply is where STEPS steps of a generator lead from it. A thread meanwhile sends signals, and
 * another sleeps in epoll_wait. At the end of standard input it says what became of those two. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { STEPS = 500000 };

static atomic_long sent, received, sleeper_woken;
static atomic_bool closing;

__attribute__((noinline)) uint64_t compute(uint64_t seed)
{
    volatile uint64_t state = seed;
    for (int i = 0; i < STEPS; i++)
        state *= UINT64_C(6364136223846793005);
    return state;
}

static void *serve(void *argument)
{
    int client = (int)(intptr_t)argument;
    for (uint64_t word; recv(client, &word, sizeof word, MSG_WAITALL) == sizeof word;) {
        word = compute(word);
        send(client, &word, sizeof word, MSG_NOSIGNAL);
    }
    close(client);
    return NULL;
}

static void *listen_for_clients(void *argument)
{
    for (int client; (client = accept(*(int *)argument, NULL, NULL)) >= 0;) {
        pthread_t thread;
        pthread_create(&thread, NULL, serve, (void *)(intptr_t)client);
        pthread_detach(thread);
    }
    return NULL;
}

static void count_signal(int number)
{
    received += number == SIGRTMIN;
}

/* Each is taken before pthread_kill returns, so some land as the sampler comes and goes. */
static void *send_signals(void *unused)
{
    while (!closing) {
        for (int i = 0; i < 100; i++)
            sent += pthread_kill(pthread_self(), SIGRTMIN) == 0;
        usleep(500);
    }
    return unused;
}

static void *sleep_in_epoll(void *unused)
{
    int poller = epoll_create1(0);
    while (epoll_wait(poller, &(struct epoll_event){0}, 1, -1) < 0 && errno == EINTR)
        sleeper_woken++;
    return unused;
}

int main(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* under Yama, only ancestors may attach otherwise */
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = count_signal}, NULL);
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, 16) < 0)
        return 1;

    pthread_t sleeper, acceptor, sender;
    pthread_create(&sleeper, NULL, sleep_in_epoll, NULL);
    pthread_create(&acceptor, NULL, listen_for_clients, &listener);
    pthread_create(&sender, NULL, send_signals, NULL);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;

    closing = 1;
    pthread_join(sender, NULL);
    printf("%ld %ld %ld\n", sent, received, sleeper_woken);
    return 0;
}
