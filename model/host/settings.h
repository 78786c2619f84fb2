/* The values of the options in options.h, for this process. */
#ifndef A5DES_HOST_SETTINGS_H
#define A5DES_HOST_SETTINGS_H

#include "host/options.h"

/* Exits with status 2 after a message on bad usage, and with 0 after --help. */
void settings_parse(int argument_count, char **arguments);
__attribute__((noreturn, format(printf, 1, 2))) void settings_refuse(const char *format, ...);

/* The value of --workload, or NULL. */
const char *settings_workload(void);
/* Refuses the options that belong to other workloads. */
void settings_check_workload(const char *workload);

bool setting_is_given(enum host_option_id id);
int64_t setting(enum host_option_id id);
int64_t setting_of_ring(enum host_option_id id, uint32_t ring);

/* A workload's own default. It gives way to the command line. */
void setting_suggest(enum host_option_id id, int64_t value);
void setting_suggest_for_ring(enum host_option_id id, uint32_t ring, int64_t value);

#endif
