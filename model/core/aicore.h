/* The program of an AICore, and all that it shares with its scheduler.
 * Common subset of C11 and C++17. */
#ifndef A5DES_CORE_AICORE_H
#define A5DES_CORE_AICORE_H

#include "core/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The dispatch register's low half holds one of these or a token; its high half is the doorbell. */
#define RT_DISPATCH_CLOSED 0U
#define RT_DISPATCH_EXIT 0x7FFFFFF0U
#define RT_DISPATCH_IDLE 0x7FFFFFFDU
#define RT_TOKEN_MAX 0x7FFFFFEFU

/* The status register holds one of these, a token (ACK), or a token with RT_STATUS_FIN. */
#define RT_STATUS_FIN 0x80000000U
#define RT_STATUS_EXITED 0xFFFFFFFEU
#define RT_STATUS_IDLE 0xFFFFFFFFU

#define RT_OWN_LINE __attribute__((aligned(PORT_CACHE_LINE)))

struct rt_report {
    uint32_t physical_id;
    volatile uint32_t done;
};

/* A core writes back whole lines, so what it writes shares no line with what its scheduler does. */
struct rt_buffer {
    RT_OWN_LINE struct rt_call call;
    RT_OWN_LINE struct rt_conditions conditions;
};

struct rt_link {
    RT_OWN_LINE struct rt_report report;
    struct rt_buffer buffers[2]; /* by the token's parity */
};

/* One round. With N clusters, cluster c has the logical cores c (its AIC), N + 2c and N + 2c + 1;
 * logical core i is given rt_launch.links + i. */
PORT_AICORE void rt_aicore_main(struct port_core *core, PORT_GM struct rt_link *link);

#ifdef __cplusplus
}
#endif

#endif
