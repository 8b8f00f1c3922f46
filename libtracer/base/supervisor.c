#include "base/supervisor.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"

/* Only Linux has sockets without a path. Elsewhere no supervisor listens, and none is asked. */
#ifndef __linux__
#define SOCK_CLOEXEC 0
#define MSG_CMSG_CLOEXEC 0
#endif

socklen_t tr_supervisor_address(const char *secret, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "tracer-run-%.*s",
                          TR_SUPERVISOR_NAME, secret);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* Binding to no name has the kernel choose one, for the answer to come to. A supervisor that has
 * been stopped must not stop the host for good. */
static bool connect_to_supervisor(int channel, const char *secret)
{
    const struct timeval patience = {.tv_sec = 10};
    struct sockaddr_un own = {.sun_family = AF_UNIX}, address;
    socklen_t size = tr_supervisor_address(secret, &address);
    return setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
           setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           bind(channel, (struct sockaddr *)&own, sizeof own.sun_family) == 0 &&
           connect(channel, (struct sockaddr *)&address, size) == 0;
}

static bool receive_answer(int channel, int *fd)
{
    char yes = 0;
    tr_passed_descriptor passed = {0};
    struct msghdr answer = {.msg_iov = &(struct iovec){&yes, 1},
                            .msg_iovlen = 1,
                            .msg_control = &passed,
                            .msg_controllen = fd ? sizeof passed : 0};
    while (recvmsg(channel, &answer, MSG_CMSG_CLOEXEC) < 0 && errno == EINTR)
        continue;
    if (fd && passed.header.cmsg_type == SCM_RIGHTS)
        memcpy(fd, CMSG_DATA(&passed.header), sizeof *fd);
    return yes;
}

bool tr_supervisor_ask(tr_request_kind kind, const char *path, int *fd)
{
    const char *secret = tr_os_getenv(TR_SUPERVISOR_VARIABLE);
    tr_request request = {.kind = kind, .pid = (uint32_t)getpid()};
    if (!secret || strlen(secret) != sizeof request.secret || strlen(path) >= sizeof request.path)
        return false;
    int code = errno;
    memcpy(request.secret, secret, sizeof request.secret);
    memcpy(request.path, path, strlen(path) + 1);
    tr_os_command(request.command, sizeof request.command);
    snprintf(request.cause, sizeof request.cause, "%s", tr_error());

    int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool yes = channel >= 0 && connect_to_supervisor(channel, secret) &&
               send(channel, &request, sizeof request, MSG_NOSIGNAL) == sizeof request &&
               receive_answer(channel, fd);
    if (channel >= 0)
        close(channel);
    errno = code;
    return yes;
}
