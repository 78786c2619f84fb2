/* Work in a child process, for when each piece of work needs a platform of its own. */
#ifndef A5DES_ISOLATE_H
#define A5DES_ISOLATE_H

#include <glib.h>

/* Calls `work` in a child and gives its exit status, with what it put into `reply` appended to
 * ours. A child that dies gives STATUS_BUG. */
int isolate(int (*work)(void *context, GByteArray *reply), void *context, GByteArray *reply);

#endif
