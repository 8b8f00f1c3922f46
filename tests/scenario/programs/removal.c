/* The scenes of test_removal.py, to be built with -finstrument-functions. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenes.h"

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noinline, noclone))
#endif

enum { MANY = 50000 };

static _Thread_local volatile long sum;

/* The exit hook of one is a tail call, that of the next a call, and the last is inlined. */
APART static void add(long amount)
{
    sum += amount;
}

APART static long twice(long number)
{
    return 2 * number + sum - sum;
}

static inline long next(long number)
{
    return number + 1;
}

UNTRACED APART static void count_up(long times)
{
    sum = 0;
    for (long i = 0; i < times; i = next(i))
        add(twice(i));
    EXPECT(sum == times * (times - 1));
}

APART static void rare(void)
{
    usleep(1000);
}

UNTRACED static void set_rights_of_hooks(int rights)
{
    static void *hooks[2];
    uintptr_t size = (uintptr_t)getpagesize();
    for (int i = 0; i < 2; i++)
        if (!hooks[i])
            hooks[i] =
                dlsym(RTLD_DEFAULT, i ? "__cyg_profile_func_exit" : "__cyg_profile_func_enter");
    for (int i = 0; i < 2; i++)
        EXPECT(mprotect((char *)hooks[i] - (uintptr_t)hooks[i] % size, size, rights) == 0);
}

/* A call that is left crashes. */
UNTRACED static void run_without_hooks(void (*work)(long))
{
    set_rights_of_hooks(PROT_READ);
    work(MANY);
    set_rights_of_hooks(PROT_READ | PROT_EXEC);
}

static void goes(char **arguments)
{
    (void)arguments;
    errno = EDOM;
    count_up(MANY);
    EXPECT(errno == EDOM);
    run_without_hooks(count_up);
    rare();
}

static void stays(char **arguments)
{
    (void)arguments;
    char before[64];
    memcpy(before, (void *)twice, sizeof before);
    count_up(MANY);
    EXPECT(memcmp(before, (void *)twice, sizeof before) == 0);
}

static void forbidden(char **arguments)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
    stays(arguments);
}

static pthread_barrier_t barrier;

static void *worker(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 10; i++) {
        count_up(MANY);
        rare();
    }
    return unused;
}

static void threads(char **arguments)
{
    (void)arguments;
    pthread_t workers[64];
    pthread_barrier_init(&barrier, NULL, 64);
    for (int i = 0; i < 64; i++)
        EXPECT(pthread_create(&workers[i], NULL, worker, NULL) == 0);
    for (int i = 0; i < 64; i++)
        pthread_join(workers[i], NULL);
    count_up(MANY);
    run_without_hooks(count_up);
}

APART static void sometimes_waits(int waits)
{
    for (int i = 0; i < 2 * waits; i++)
        pthread_barrier_wait(&barrier);
}

UNTRACED static void call_often(long times)
{
    for (long i = 0; i < times; i++)
        sometimes_waits(0);
}

static void *waiter(void *unused)
{
    sometimes_waits(1);
    usleep(300000); /* with no hook, so an end that went missing would come late */
    return unused;
}

static void open_elsewhere(char **arguments)
{
    (void)arguments;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    EXPECT(pthread_create(&thread, NULL, waiter, NULL) == 0);
    pthread_barrier_wait(&barrier);
    call_often(MANY);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    call_often(MANY);
    run_without_hooks(call_often);
}

static volatile sig_atomic_t alarms;

UNTRACED static void on_alarm(int number)
{
    (void)number;
    long interrupted = sum;
    count_up(300);
    sum = interrupted;
    alarms++;
}

static void signals(char **arguments)
{
    (void)arguments;
    count_up(1);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 100}}, NULL);
    while (alarms < 50)
        count_up(MANY);
    signal(SIGALRM, SIG_IGN);
    run_without_hooks(count_up);
}

static void *count_for_ever(void *stop)
{
    while (!*(atomic_int *)stop)
        count_up(100);
    return NULL;
}

/* The children are forked while the calls are going. */
static void forking(char **arguments)
{
    (void)arguments;
    pthread_t thread;
    atomic_int stop = 0;
    EXPECT(pthread_create(&thread, NULL, count_for_ever, &stop) == 0);
    for (int i = 0; i < 10; i++) {
        if (fork() == 0) {
            count_up(MANY);
            run_without_hooks(count_up);
            rare();
            exit(EXIT_SUCCESS);
        }
    }
    for (int status; wait(&status) > 0;)
        EXPECT(status == 0);
    stop = 1;
    pthread_join(thread, NULL);
}

static void (*plugin_work)(void);

UNTRACED static void call_plugin(long times)
{
    for (long i = 0; i < times; i++)
        plugin_work();
}

/* The arguments are pairs of a plug-in and how often to call it. */
static void plugins(char **arguments)
{
    for (; *arguments; arguments += 2) {
        void *plugin = dlopen(arguments[0], RTLD_NOW);
        EXPECT(plugin);
        long times = strtol(arguments[1], NULL, 10);
        plugin_work = (void (*)(void))dlsym(plugin, "plugin_work");
        call_plugin(times);
        if (times >= MANY)
            run_without_hooks(call_plugin);
        EXPECT(dlclose(plugin) == 0);
    }
}

static inline void often(void)
{
    sum++;
}

static inline void seldom(void)
{
    usleep(100);
}

/* Compilers give the two one call of the exit hook. */
UNTRACED APART static void choose(int is_seldom)
{
    if (is_seldom)
        seldom();
    else
        often();
    sum += 2;
}

static void shared_exit(char **arguments)
{
    long first = strtol(arguments[0], NULL, 10);
    for (long i = 0; i < first + 10L * MANY; i++)
        choose(i >= first && (i - first) % MANY == 0);
}

static long fibonacci(int n) /* NOLINT(misc-no-recursion) */
{
    if (n == 24)
        rare();
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void recursion(char **arguments)
{
    (void)arguments;
    volatile int n = 27;
    EXPECT(fibonacci(n) == 196418);
}

static void writable_code(char **arguments)
{
    uintptr_t size = (uintptr_t)getpagesize();
    volatile char *code = (volatile char *)goes;
    EXPECT(mprotect((char *)code - (uintptr_t)code % size, size,
                    PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    goes(arguments);
    *code = *code;
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"goes", goes},
        {"stays", stays},
        {"forbidden", forbidden},
        {"threads", threads},
        {"open_elsewhere", open_elsewhere},
        {"signals", signals},
        {"forking", forking},
        {"plugins", plugins},
        {"shared_exit", shared_exit},
        {"recursion", recursion},
        {"writable_code", writable_code},
        {0},
    };
    return play_scene(scenes, argc, argv);
}
