#include "engine/simgrid/hosts.h"

#include "engine/base/arena.h"
#include "engine/base/profile.h"
#include "engine/base/time_math.h"
#include "engine/engine.h"
#include "engine/simgrid/queries.h"

#include <assert.h>
#include <simgrid/host.h>
#include <stdlib.h>
#include <string.h>

static struct platform platform;
static sg_host_t *handles;

static int64_t read_property(sg_host_t host, enum host_property which)
{
    const char *text = sg_host_get_property_value(host, host_properties[which].name);
    return text ? strtoll(text, NULL, 10) : host_properties[which].fallback;
}

static int compare_hosts(const void *first, const void *second)
{
    sg_host_t left = *(const sg_host_t *)first, right = *(const sg_host_t *)second;
    int64_t gap = read_property(left, HOST_ORDER) - read_property(right, HOST_ORDER);
    if (gap)
        return gap < 0 ? -1 : 1;
    return strcmp(sg_host_get_name(left), sg_host_get_name(right));
}

static struct host_profile read_profile(sg_host_t host)
{
    const char *text = sg_host_get_property_value(host, HOST_PROFILE_PROPERTY);
    struct host_profile profile = {0};
    if (!text)
        return profile;
    char *rest = NULL;
    profile.count = (uint32_t)strtoul(text, &rest, 10);
    profile.first_repeated = (uint32_t)strtoul(rest, &rest, 10);
    profile.period_ns = strtoll(rest, &rest, 10);
    struct profile_stretch *stretches = lasting_allocate(profile.count * sizeof *stretches);
    for (uint32_t i = 0; i < profile.count; i++) {
        stretches[i].begin_ns = strtoll(rest, &rest, 10);
        stretches[i].share = strtoll(rest, &rest, 10);
    }
    profile_add_up(stretches, profile.count);
    profile.stretches = stretches;
    return profile;
}

void simgrid_read_platform(void)
{
    uint32_t count = (uint32_t)sg_host_count();
    assert(count > 0);
    handles = sg_host_list();
    qsort(handles, count, sizeof(sg_host_t), compare_hosts);
    struct platform_host *hosts = lasting_allocate(count * sizeof *hosts);

    for (uint32_t i = 0; i < count; i++) {
        hosts[i].name = sg_host_get_name(handles[i]);
        hosts[i].role = sg_host_get_property_value(handles[i], HOST_ROLE_PROPERTY);
        hosts[i].cores = (uint32_t)sg_host_core_count(handles[i]);
        hosts[i].cycles_per_second = time_max(1, (int64_t)sg_host_get_speed(handles[i]));
        hosts[i].profile = read_profile(handles[i]);
        for (enum host_property which = 0; which < HOST_PROPERTY_COUNT; which++)
            hosts[i].property[which] = read_property(handles[i], which);
    }

    platform = (struct platform){hosts, count};
}

const struct platform *engine_platform(void)
{
    return &platform;
}

const char *simgrid_host_property(uint32_t host, const char *name)
{
    return sg_host_get_property_value(handles[host], name);
}

sg_host_t simgrid_host(uint32_t host)
{
    return handles[host];
}
