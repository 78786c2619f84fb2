/* What runs ask SimGrid about the platform. */
#ifndef A5DES_ENGINE_SIMGRID_QUERIES_H
#define A5DES_ENGINE_SIMGRID_QUERIES_H

const char *simgrid_host_property(uint32_t host, const char *name);      /* or NULL */
int64_t simgrid_transfer_ns(uint32_t from, uint32_t to, uint64_t bytes); /* 0 with no route */

#endif
