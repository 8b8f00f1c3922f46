#include "base/error.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/os.h"

/* The message is not thread-local storage, of which a library loaded by dlopen gets very little.
 * A thread's page holds it, and after it a draft of the next, which may quote it. */
enum { PAGE = 2 * TR_MESSAGE_SIZE };
static pthread_key_t key;
static bool have_key;
static _Thread_local bool unrecorded;

static void release_page(void *page)
{
    tr_os_release(page, PAGE);
}

static void make_key(void)
{
    have_key = pthread_key_create(&key, release_page) == 0;
}

static char *thread_page(bool make)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!have_key)
        return NULL;
    char *page = pthread_getspecific(key);
    if (page || !make)
        return page;
    page = tr_os_pages(PAGE);
    if (page && pthread_setspecific(key, page) == 0)
        return page;
    release_page(page);
    return NULL;
}

static const char *advice(int code)
{
    switch (code) {
    case EACCES:
        return "; change the permissions, or do this as a user who has them";
    case EROFS:
        return "; choose another disk";
    case ENOTDIR:
        return "; a file is where the path needs a folder, so move it or change the path";
    case ENOSPC:
    case EDQUOT:
        return "; free some space, or choose another disk";
    case EFBIG:
        return "; raise `ulimit -f`";
    case EMFILE:
        return "; raise `ulimit -n`";
    default:
        return "";
    }
}

TR_PRINTF(3, 0) static int record(int code, bool explain, const char *format, va_list arguments)
{
    char *message = thread_page(true);
    unrecorded = !message;
    if (message) {
        char *draft = message + TR_MESSAGE_SIZE;
        vsnprintf(draft, TR_MESSAGE_SIZE, format, arguments);
        size_t length = strlen(draft);
        if (explain)
            snprintf(draft + length, TR_MESSAGE_SIZE - length, ": %s%s", strerror(code),
                     advice(code));
        memcpy(message, draft, strlen(draft) + 1);
    }
    errno = code ? code : EIO;
    return -1;
}

int tr_fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(code, false, format, arguments);
    va_end(arguments);
    return -1;
}

int tr_fail_errno(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(errno, true, format, arguments);
    va_end(arguments);
    return -1;
}

int tr_fail_memory(void)
{
    return tr_fail(ENOMEM, "out of memory");
}

const char *tr_error(void)
{
    if (unrecorded)
        return "out of memory";
    const char *message = thread_page(false);
    return message ? message : "";
}

void tr_failure_keep(tr_failure *failure)
{
    if (failure->code)
        return;
    failure->code = errno ? errno : EIO;
    snprintf(failure->message, sizeof failure->message, "%s", tr_error());
}

int tr_failure_raise(const tr_failure *failure)
{
    return failure->code ? tr_fail(failure->code, "%s", failure->message) : 0;
}

static void *announce(void *message)
{
    char line[TR_MESSAGE_SIZE + 16];
    int length = snprintf(line, sizeof line, "libtracer: %s", (const char *)message);
    for (int i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = '?';
    line[length] = '\n';
    return write(STDERR_FILENO, line, (size_t)length + 1) < 0 ? NULL : message;
}

void tr_error_announce(void)
{
    /* On a thread that takes no signal, a broken pipe or a full file cannot end the program. */
    pthread_t thread;
    void *message = (void *)tr_error();
    if (tr_os_start_thread(&thread, announce, message) == 0)
        pthread_join(thread, NULL);
    else
        announce(message);
}
