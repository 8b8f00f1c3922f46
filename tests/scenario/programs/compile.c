/* A short instrumented program for `tracer run`. Its argument says how it ends: "killed", "fork",
 * "exec", "linger" (until standard input closes), or anything else for an ordinary exit. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <tracer.h>
#include <unistd.h>

static void parse(void)
{
    TRACER_SITE("parse");
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    TRACER_SITE("compile");
    tracer_annotate(tracer_default(), "unit", what);
    parse();
    if (strcmp(what, "killed") == 0)
        raise(SIGKILL);
    if (strcmp(what, "exec") == 0)
        execl(argv[0], argv[0], "after exec", (char *)NULL);
    if (strcmp(what, "fork") == 0) {
        if (fork() > 0)
            wait(NULL);
        else
            parse();
    }
    if (strcmp(what, "linger") == 0) {
        puts("recording");
        fflush(stdout);
        while (getchar() != EOF)
            continue;
        parse();
    }
    return 0;
}
