/* The ends of a failed run, with the log lines and status that upstream's host gives. */
#ifndef A5DES_HOST_FAILURE_H
#define A5DES_HOST_FAILURE_H

#include "core/launch.h"

_Noreturn void failure_of_runtime(const struct rt_result *result, bool a_thread_failed);
_Noreturn void failure_of_host(const char *message);
/* While so, the device's log is ordinary output, and no later failure leads with it. */
void failure_expect_errors(bool expected);

#endif
