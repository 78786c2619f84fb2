/* Pooled SimGrid actors, which carry the threads. */
#ifndef A5DES_ENGINE_SIMGRID_ACTORS_H
#define A5DES_ENGINE_SIMGRID_ACTORS_H

#include <stdbool.h>
#include <stdint.h>

struct actor;

void actors_reset(void); /* every actor is free again, wherever its thread stopped */
struct actor *actor_take(uint32_t host);
void actor_give_back(struct actor *actor);

bool actor_is_running(const struct actor *actor);
/* Saves the caller in `from`, and lets `actor` go on with the context `to`. */
void actor_switch(void **from, struct actor *actor, void *to);

#endif
