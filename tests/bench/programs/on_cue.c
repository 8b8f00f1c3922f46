/* on_cue COMMAND...: says that it is ready, waits for the end of its standard input, and then runs
 * the command and prints its CPU time. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static double in_ns(struct timeval time)
{
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

int main(int argc, char **argv)
{
    need(argc > 1, "no command");
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;

    pid_t child = fork();
    if (child == 0)
        _exit(execvp(argv[1], argv + 1));
    int status;
    struct rusage used;
    need(child > 0 && wait4(child, &status, 0, &used) == child && status == 0, "it failed");
    printf("cpu_ns %.0f\n", in_ns(used.ru_utime) + in_ns(used.ru_stime));
    return 0;
}
