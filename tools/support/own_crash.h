/* A failure of a5des itself, as opposed to one of a guest. */
#ifndef A5DES_SUPPORT_OWN_CRASH_H
#define A5DES_SUPPORT_OWN_CRASH_H

/* From now on a fatal signal ends the process with a plain message and STATUS_BUG. The engine
 * puts its own handlers in front of these, for the crashes of guests. */
void own_crash_install(void);

/* Says so, and exits with STATUS_BUG. */
_Noreturn void own_crash_report(const char *what);

#endif
