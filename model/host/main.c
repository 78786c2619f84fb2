/* The host program: runs one workload on one device. It is the same under the simulator and on
 * real threads. */
#include <string.h>

#include "host/device.h"
#include "host/script.h"
#include "host/settings.h"
#include "host/workloads/stock.h"

#pragma weak aicpu_orchestration_entry

static const struct workload *const workloads[] = {
    &vector_workload,
    &bgemm_workload,
    &paged_attention_workload,
    &paged_attention_unroll_workload,
    &spmd_multiblock_mix_workload,
    &spmd_sync_start_workload,
    &random_workload,
    &fatal_workload,
    &(const struct workload){"script", NULL, script_orchestrate, .transfers = true},
};

static const struct workload linked_workload = {"orchestration", NULL, aicpu_orchestration_entry,
                                                .transfers = true};

static const struct workload *find_workload(const char *name)
{
    if (!name && linked_workload.orchestrate)
        return &linked_workload;
    if (!name)
        settings_refuse("Give --workload=NAME, or link in a function aicpu_orchestration_entry.");
    for (size_t i = 0; i < sizeof workloads / sizeof workloads[0]; i++) {
        if (strcmp(workloads[i]->name, name) == 0)
            return workloads[i];
    }
    settings_refuse("There is no workload '%s'.", name);
}

int main(int argc, char **argv)
{
    settings_parse(argc, argv);
    const struct workload *workload = find_workload(settings_workload());
    settings_check_workload(workload->name);
    if (workload->prepare)
        workload->prepare();
    device_run(workload);
    return 0;
}
