/* Pooled SimGrid actors, which carry the threads and bear their names. */
#ifndef A5DES_ENGINE_SIMGRID_ACTORS_H
#define A5DES_ENGINE_SIMGRID_ACTORS_H

#include <stdint.h>

struct actor;

void actors_reset(void); /* every actor is free again, wherever its thread stopped */
struct actor *actor_take(uint32_t host, const char *name);
void actor_give_back(struct actor *actor);

/* Saves the caller in `from`, and lets `actor` go on with the context in `to`. The two may be one
 * place, if that actor is not the running one. */
void actor_switch(void **from, struct actor *actor, void *const *to);

#endif
