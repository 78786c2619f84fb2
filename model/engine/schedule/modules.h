/* The programs and libraries that a run has loaded. */
#ifndef A5DES_ENGINE_SCHEDULE_MODULES_H
#define A5DES_ENGINE_SCHEDULE_MODULES_H

#include "engine/result.h"

void module_table_reset(void);
void module_table_report(struct run_result *result);
/* The process's newest module with code at an address that ends in these 32 bits, or NULL. */
const struct module_info *module_table_find(uint32_t process, uint32_t code_address);

#endif
