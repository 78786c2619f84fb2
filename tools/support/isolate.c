#include "support/isolate.h"

#include "support/status.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t isolate_fork(int *channel)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0) {
        int cause = errno;
        close(ends[0]);
        close(ends[1]);
        errno = cause;
        return -1;
    }
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(STATUS_BUG);
    close(ends[child != 0]);
    *channel = ends[child == 0];
    return child;
}

int isolate_reap(pid_t child, int channel)
{
    close(channel);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static bool send_all(int channel, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(channel, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool receive_all(int channel, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(channel, (char *)data + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool channel_send(int channel, const void *data, size_t size)
{
    guint length = (guint)size;
    return length == size && send_all(channel, &length, sizeof length) &&
           send_all(channel, data, size);
}

bool channel_receive(int channel, GByteArray *message)
{
    guint length = 0;
    if (!receive_all(channel, &length, sizeof length))
        return false;
    guint start = message->len;
    g_byte_array_set_size(message, start + length);
    if (length == 0 || receive_all(channel, message->data + start, length))
        return true;
    g_byte_array_set_size(message, start);
    return false;
}

int isolate(int (*work)(void *context, GByteArray *reply), void *context, GByteArray *reply)
{
    g_autoptr(GByteArray) scratch = g_byte_array_new();
    int channel = -1;
    pid_t child = isolate_fork(&channel);
    if (child < 0) {
        fprintf(stderr, "a5des: error: cannot start a process: %s\n", strerror(errno));
        return STATUS_BAD_INPUT;
    }
    if (child == 0) {
        int status = work(context, scratch);
        fflush(NULL);
        channel_send(channel, scratch->data, scratch->len);
        _exit(status);
    }
    channel_receive(channel, reply ? reply : scratch);
    int status = isolate_reap(child, channel);
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_BUG;
}
