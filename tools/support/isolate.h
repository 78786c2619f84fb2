/* Work in a child process, for when each piece of work needs a platform of its own. */
#ifndef A5DES_SUPPORT_ISOLATE_H
#define A5DES_SUPPORT_ISOLATE_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Calls `work` in a child and gives its exit status, with what it put into `reply` appended to
 * ours, which may be NULL. A child that dies gives STATUS_BUG. */
int isolate(int (*work)(void *context, GByteArray *reply), void *context, GByteArray *reply);

/* As fork, for a child that ends when its parent does. Both sides get one end of a socket in
 * `channel`. Gives -1 and sets errno if the system refuses. */
pid_t isolate_fork(int *channel);
/* Closes the channel, waits for the child and gives its wait status. */
int isolate_reap(pid_t child, int channel);

/* A whole message each. They give false when the other side has gone. */
bool channel_send(int channel, const void *data, size_t size);
bool channel_receive(int channel, GByteArray *message); /* appends */

#endif
