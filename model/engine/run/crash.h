/* Turns a guest's real crash into a verdict, and ends a guest that takes no more steps. */
#ifndef A5DES_ENGINE_RUN_CRASH_H
#define A5DES_ENGINE_RUN_CRASH_H

/* Due before each run; it does its work once in each process. A fault outside guest threads goes
 * to whichever handler was there before. */
void crash_guard(void);

#endif
