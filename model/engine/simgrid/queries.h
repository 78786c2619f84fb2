/* What runs ask SimGrid about the platform. */
#ifndef A5DES_ENGINE_SIMGRID_QUERIES_H
#define A5DES_ENGINE_SIMGRID_QUERIES_H

#include <stdbool.h>
#include <stdint.h>

const char *simgrid_host_property(uint32_t host, const char *name); /* or NULL */

/* The way from one host to another. SimGrid's figures become integers before they meet a run. */
struct route {
    uint32_t from, to;
    int64_t latency_ns;
    uint64_t bytes_per_second; /* for a transfer that is alone; 0 for no limit */
};

const struct route *simgrid_route(uint32_t from, uint32_t to); /* NULL if there is none */

/* The transfers that are under way on one route. */
struct traffic {
    const struct route *route;
    uint64_t transfers;
    uint64_t bytes_per_second; /* of each */
};

/* Sets the rates, as SimGrid's network model shares the links. They depend on the list alone. Gives
 * false if SimGrid, or the process for it, fails. */
bool simgrid_share_links(struct traffic *list, uint32_t count);

#endif
