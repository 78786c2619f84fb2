/* How the command ends. Scripts depend on these numbers. */
#ifndef A5DES_SUPPORT_STATUS_H
#define A5DES_SUPPORT_STATUS_H

enum exit_status {
    STATUS_OK = 0,
    STATUS_FAILURE = 1, /* a simulated failure, or an expectation that did not hold */
    STATUS_BAD_INPUT = 2,
    STATUS_DIVERGED = 3,
    STATUS_BUG = 70,
};

#endif
