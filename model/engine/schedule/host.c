#include "engine/schedule/host.h"

#include "engine/base/time_math.h"
#include "engine/engine.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/timed/placement.h"
#include "engine/simgrid/queries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct host *shared_hosts;

void hosts_reset(void)
{
    shared_hosts = NULL;
}

uint32_t host_find(const char *name_or_role)
{
    const struct platform *platform = engine_platform();
    for (uint32_t i = 0; name_or_role && i < platform->host_count; i++) {
        const struct platform_host *host = &platform->hosts[i];
        if (!strcmp(host->name, name_or_role) || (host->role && !strcmp(host->role, name_or_role)))
            return i;
    }
    return NO_HOST;
}

static struct host *create_host(uint32_t index, uint32_t owner)
{
    const struct platform_host *spec = &engine_platform()->hosts[index];
    bool overridden = index == 0 && machine.spec->cpus;
    struct host *host = engine_allocate(sizeof *host);
    host->spec = spec;
    host->property = spec->property;
    host->index = index;
    host->owner = owner;
    host->cpu_count = overridden ? machine.spec->cpus : spec->cores;
    if (host->cpu_count > ENGINE_CPUS_MAX)
        host->cpu_count = ENGINE_CPUS_MAX;
    host->profile = spec->profile.count ? &spec->profile : NULL;
    host->quota_ns = overridden ? 0 : spec->property[HOST_QUOTA];
    host->step_ns =
        time_max(1, spec->property[HOST_STEP_CYCLES] * NS_PER_SECOND / spec->cycles_per_second);
    if (machine.scheduler.add_host)
        machine.scheduler.add_host(host);
    return host;
}

struct host *host_get(uint32_t index, struct process *process)
{
    bool own = process && engine_platform()->hosts[index].property[HOST_DEDICATED];
    struct host **link = own ? &process->devices : &shared_hosts;
    while (*link && (*link)->index != index)
        link = &(*link)->next;
    if (!*link)
        *link = create_host(index, own ? process->index : NO_PROCESS);
    return *link;
}

enum memory_model engine_memory_model(void)
{
    const struct platform *platform = engine_platform();
    int64_t weakest = MEMORY_SC;
    for (uint32_t i = 0; i < platform->host_count; i++)
        weakest = time_max(weakest, platform->hosts[i].property[HOST_MEMORY_MODEL]);
    return (enum memory_model)weakest;
}

bool engine_has_host(const char *host)
{
    return host_find(host) != NO_HOST;
}

int64_t engine_guest_property(const char *name, int64_t fallback)
{
    /* SimGrid's look-up builds strings, and a port asks on every thread of every run. */
    enum { NAME_BYTES = 64, REMEMBERED = 64 };
    static struct answer {
        uint32_t host;
        char name[NAME_BYTES];
        bool is_set;
        int64_t value;
    } answers[REMEMBERED];
    static uint32_t answer_count;

    uint32_t host = machine.current->host->index;
    for (uint32_t i = 0; i < answer_count && i < REMEMBERED; i++)
        if (answers[i].host == host && !strcmp(answers[i].name, name))
            return answers[i].is_set ? answers[i].value : fallback;

    struct answer *answer = &answers[answer_count++ % REMEMBERED];
    char key[sizeof HOST_GUEST_PROPERTY_PREFIX + NAME_BYTES];
    snprintf(answer->name, sizeof answer->name, "%s", name);
    snprintf(key, sizeof key, HOST_GUEST_PROPERTY_PREFIX "%s", answer->name);
    const char *text = simgrid_host_property(host, key);
    answer->host = host;
    answer->is_set = text != NULL;
    answer->value = text ? strtoll(text, NULL, 10) : fallback;
    return answer->value;
}

uint32_t engine_cpu_count(void)
{
    return machine.current->host->cpu_count;
}

uint32_t engine_cpu(void)
{
    const struct thread *thread = machine.current;
    if (thread->cpu)
        return thread->cpu->core;
    /* With no CPU model, threads seem spread over the CPUs that they may use. */
    uint32_t core = thread->number % thread->host->cpu_count;
    while (!thread_may_use(thread, core))
        core = (core + 1) % thread->host->cpu_count;
    return core;
}
