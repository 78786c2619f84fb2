/* Between the sim port and the host's machine/sim.c. port.c is observed and holds every access that
 * the core makes through the port. sim.c is not, and holds the settings and the costs, so that
 * consulting them adds no steps. */
#ifndef A5DES_PORT_SIM_H
#define A5DES_PORT_SIM_H

#include "core/launch.h"
#include "port/machine.h"

struct port_window {
    _Atomic uint64_t dispatch;
    _Atomic uint32_t status;
};

/* By physical id. */
extern struct port_window registers[RT_CORES_MAX];

struct port_window *sim_window_of(const struct port_core *core);

/* Each is called just after the access. */
void sim_dispatch_written(const struct port_window *window);
void sim_dispatch_read(const struct port_window *window);
void sim_status_written(const struct port_window *window);
void sim_status_read(const struct port_window *window);

bool sim_hangs_at_exit(const struct port_core *core);

#endif
