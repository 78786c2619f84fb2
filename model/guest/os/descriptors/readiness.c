#include "guest/os/descriptors/readiness.h"

#include "guest/os/block.h"
#include "guest/os/process.h"

#include <string.h>

#define ALWAYS_READY (POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM)
enum { NAMED_DESCRIPTORS_MAX = 4 };

/* A thread's place to block. It is used again for waits of the same name. */
struct poller {
    struct poller *next;
    const char *name;
    const void *object;
    struct readiness (*check)(const void *argument); /* NULL while it is free */
    void *argument;
    size_t argument_room;
    const struct process_files *files;
    uint32_t thread;
    int64_t ready_at_ns;
    bool woken;
};

unsigned description_events(struct description *description)
{
    if (!description->ops->events)
        return ALWAYS_READY;
    unsigned events = description->ops->events(description);
    return events | (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
}

int64_t description_ready_at(struct description *description)
{
    return description->ops->ready_at ? description->ops->ready_at(description) : TIME_NEVER;
}

void readiness_note_time(int64_t ready_at_ns)
{
    if (ready_at_ns != TIME_NEVER && engine_time_reached(ready_at_ns))
        engine_progress();
}

void readiness_changed(struct file_system *system)
{
    engine_wake(system->activity, 0);
    for (struct poller *poller = system->pollers; poller; poller = poller->next) {
        if (!poller->check || poller->woken)
            continue;
        struct readiness now = poller->check(poller->argument);
        if (now.ready || now.ready_at_ns != poller->ready_at_ns) {
            poller->woken = true;
            engine_wake(poller->object, UINT32_MAX);
        }
    }
}

void pollers_drop(const struct process_files *files, uint32_t thread)
{
    for (struct poller *poller = files->system->pollers; poller; poller = poller->next)
        if (poller->files == files && (thread == NO_THREAD || poller->thread == thread))
            poller->check = NULL;
}

static struct poller *take_poller(const struct readiness_wait *wait)
{
    struct process_files *files = process_files();
    struct poller **link = &files->system->pollers;
    while (*link && ((*link)->check || strcmp((*link)->name, wait->name) != 0))
        link = &(*link)->next;
    if (!*link) {
        *link = engine_allocate(sizeof **link);
        (*link)->name = engine_copy_text(wait->name);
        (*link)->object = kernel_object_new(wait->name);
    }
    struct poller *poller = *link;
    if (poller->argument_room < wait->argument_size) {
        poller->argument_room = 2 * wait->argument_size;
        poller->argument = engine_allocate(poller->argument_room);
    }
    memcpy(poller->argument, wait->argument, wait->argument_size);
    poller->check = wait->check;
    poller->files = files;
    poller->thread = engine_thread();
    return poller;
}

int readiness_await(const struct readiness_wait *wait)
{
    if (wait->deadline_ns == 0)
        readiness_note_time(wait->check(wait->argument).ready_at_ns);
    descriptors_look();
    for (;;) {
        struct readiness now = wait->check(wait->argument);
        if (now.ready || engine_now() >= wait->deadline_ns)
            return now.ready;
        struct poller *poller = take_poller(wait);
        poller->ready_at_ns = now.ready_at_ns;
        poller->woken = false;
        enum block_result result =
            block_on(poller->object, wait->what, MIN(wait->deadline_ns, now.ready_at_ns), false);
        pollers_drop(process_files(), engine_thread());
        if (result == BLOCK_INTERRUPTED)
            return -EINTR;
    }
}

struct poll_set {
    const struct process_files *files;
    size_t count;
    struct pollfd entries[];
};

static struct description *description_of(const struct poll_set *set, size_t index)
{
    int descriptor = set->entries[index].fd;
    return descriptor >= 0 && descriptor < set->files->slot_count
               ? set->files->slots[descriptor].description
               : NULL;
}

static short events_of(const struct poll_set *set, size_t index)
{
    struct description *description = description_of(set, index);
    if (!description || (description->flags & O_PATH))
        return set->entries[index].fd < 0 ? 0 : POLLNVAL;
    unsigned wanted = (unsigned short)set->entries[index].events;
    if (!(wanted & POLL_AS_SELECT) || (wanted & POLLIN))
        wanted |= POLLERR | POLLHUP;
    else if (wanted & POLLOUT)
        wanted |= POLLERR;
    return (short)(description_events(description) & wanted);
}

static struct readiness check_set(const void *argument)
{
    const struct poll_set *set = argument;
    struct readiness readiness = {false, TIME_NEVER};
    for (size_t i = 0; i < set->count && !readiness.ready; i++) {
        struct description *description = description_of(set, i);
        readiness.ready = events_of(set, i) != 0;
        if (description && (set->entries[i].events & POLLIN))
            readiness.ready_at_ns = MIN(readiness.ready_at_ns, description_ready_at(description));
    }
    return readiness;
}

static void name_set(const struct poll_set *set, char *name, size_t size)
{
    size_t named = 0;
    g_strlcpy(name, "no descriptor", size);
    for (size_t i = 0; i < set->count && named <= NAMED_DESCRIPTORS_MAX; i++) {
        const struct description *description = description_of(set, i);
        if (!description || !description->inode->name)
            continue;
        if (named++ == 0)
            *name = '\0';
        else
            g_strlcat(name, " or ", size);
        g_strlcat(name, named > NAMED_DESCRIPTORS_MAX ? "others" : description->inode->name, size);
    }
}

int descriptors_poll(struct pollfd *entries, size_t count, const char *what, int64_t deadline_ns)
{
    size_t size = sizeof(struct poll_set) + count * sizeof *entries;
    struct poll_set *set = g_alloca(size);
    set->files = process_files();
    set->count = count;
    memcpy(set->entries, entries, count * sizeof *entries);
    char name[128];
    name_set(set, name, sizeof name);
    int result =
        readiness_await(&(struct readiness_wait){check_set, set, size, what, name, deadline_ns});
    int ready = 0;
    for (size_t i = 0; i < count; i++) {
        entries[i].revents = (short)(result > 0 ? events_of(set, i) : 0);
        ready += entries[i].revents != 0;
        if (entries[i].revents && description_of(set, i))
            engine_acquire(inode_object(description_of(set, i)->inode));
    }
    return result < 0 ? result : ready;
}
