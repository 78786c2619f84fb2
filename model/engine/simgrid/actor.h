/* All that the engine asks of SimGrid: the platform, and pooled actors to carry the threads. */
#ifndef A5DES_ENGINE_SIMGRID_ACTOR_H
#define A5DES_ENGINE_SIMGRID_ACTOR_H

#include <stdbool.h>
#include <stdint.h>

struct actor;

void actors_reset(void); /* every actor is free again, wherever its thread stopped */
struct actor *actor_take(uint32_t host);
void actor_give_back(struct actor *actor);

bool actor_is_running(const struct actor *actor);
/* Saves the caller in `from`, and lets `actor` go on with the context `to`. */
void actor_switch(void **from, struct actor *actor, void *to);

const char *simgrid_host_property(uint32_t host, const char *name);      /* or NULL */
int64_t simgrid_transfer_ns(uint32_t from, uint32_t to, uint64_t bytes); /* 0 with no route */

#endif
