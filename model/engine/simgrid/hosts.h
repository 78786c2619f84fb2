/* The platform's hosts as SimGrid has them. */
#ifndef A5DES_ENGINE_SIMGRID_HOSTS_H
#define A5DES_ENGINE_SIMGRID_HOSTS_H

#include <simgrid/forward.h>
#include <stdint.h>

void simgrid_read_platform(void);
sg_host_t simgrid_host(uint32_t host);

#endif
