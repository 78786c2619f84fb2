/* No list of ready items is kept. Each inode says when it last had news, and each item when it was
 * last reported; that gives both the edges and the order of Linux's list. */
#include "guest/os/descriptors/epoll.h"

#include "engine/kernel.h"
#include "guest/os/descriptors/readiness.h"

#include <glib.h>

#define INPUT_EVENTS (EPOLLIN | EPOLLRDNORM | EPOLLPRI | EPOLLRDHUP)
#define OUTPUT_EVENTS (EPOLLOUT | EPOLLWRNORM)
enum { NESTING_MAX = 5 };

struct item {
    struct item *next;
    struct description *target; /* the item lapses when this is closed */
    int descriptor;
    struct epoll_event event;
    bool disabled;       /* by EPOLLONESHOT */
    bool is_new;         /* not reported since it was set */
    uint64_t settled_at; /* when it was last set or reported */
};

struct epoll {
    struct description description;
    struct item *items, *spare;
};

static const struct description_ops epoll_ops;

static uint64_t news_at(const struct item *item);

static uint64_t latest_news(const struct epoll *epoll)
{
    uint64_t latest = 0;
    for (const struct item *item = epoll->items; item; item = item->next)
        latest = MAX(latest, news_at(item));
    return latest;
}

static uint64_t news_at(const struct item *item)
{
    const struct inode *inode = item->target->inode;
    if (item->target->ops == &epoll_ops)
        return MAX(inode->input_at, latest_news((const struct epoll *)item->target));
    /* A hang-up counts as both, and is reported whatever was asked for. */
    uint64_t at = MIN(inode->input_at, inode->output_at);
    if (item->event.events & INPUT_EVENTS)
        at = MAX(at, inode->input_at);
    return item->event.events & OUTPUT_EVENTS ? MAX(at, inode->output_at) : at;
}

static unsigned due_events(const struct item *item)
{
    if (item->disabled || item->target->references == 0)
        return 0;
    if ((item->event.events & EPOLLET) && !item->is_new && news_at(item) <= item->settled_at)
        return 0;
    return description_events(item->target) & (item->event.events | EPOLLERR | EPOLLHUP);
}

static struct readiness check_items(const void *argument)
{
    const struct epoll *epoll = *(const struct epoll *const *)argument;
    struct readiness readiness = {false, TIME_NEVER};
    for (const struct item *item = epoll->items; item && !readiness.ready; item = item->next) {
        readiness.ready = due_events(item) != 0;
        if (!item->disabled && item->target->references && (item->event.events & EPOLLIN))
            readiness.ready_at_ns = MIN(readiness.ready_at_ns, description_ready_at(item->target));
    }
    return readiness;
}

static unsigned epoll_events(struct description *description)
{
    return check_items(&description).ready ? POLLIN : 0;
}

static int64_t epoll_ready_at(struct description *description)
{
    return check_items(&description).ready_at_ns;
}

static const struct description_ops epoll_ops = {
    .kind = "epoll", .events = epoll_events, .ready_at = epoll_ready_at};

int epoll_open(int flags)
{
    if (flags & ~EPOLL_CLOEXEC)
        return -EINVAL;
    descriptors_look();
    return descriptor_add(description_new(sizeof(struct epoll), &epoll_ops, NULL, O_RDWR), 0,
                          flags);
}

/* Whether watching `target` would make a cycle back to `epoll`, or too long a chain. */
static bool nests_badly(const struct epoll *epoll, const struct description *target, int depth)
{
    if (target->ops != &epoll_ops || target->references == 0)
        return false;
    if (target == &epoll->description || depth == NESTING_MAX)
        return true;
    for (const struct item *item = ((const struct epoll *)target)->items; item; item = item->next)
        if (nests_badly(epoll, item->target, depth + 1))
            return true;
    return false;
}

static void remove_item(struct epoll *epoll, struct item **link)
{
    struct item *item = *link;
    *link = item->next;
    item->next = epoll->spare;
    epoll->spare = item;
}

static struct item **find_item(struct epoll *epoll, const struct description *target,
                               int descriptor)
{
    struct item **link = &epoll->items;
    while (*link && ((*link)->target != target || (*link)->descriptor != descriptor)) {
        if ((*link)->target->references == 0)
            remove_item(epoll, link);
        else
            link = &(*link)->next;
    }
    return link;
}

int epoll_control(int descriptor, int operation, int target, const struct epoll_event *event)
{
    struct description *description = descriptor_look(descriptor);
    struct description *watched = descriptor_find(target);
    if (!description || !watched || (watched->flags & O_PATH))
        return -EBADF;
    if (!watched->ops->events)
        return -EPERM;
    if (description->ops != &epoll_ops || description == watched ||
        (operation != EPOLL_CTL_ADD && operation != EPOLL_CTL_MOD && operation != EPOLL_CTL_DEL))
        return -EINVAL;
    struct epoll *epoll = (struct epoll *)description;
    struct item **link = find_item(epoll, watched, target);
    if ((operation == EPOLL_CTL_ADD) == (*link != NULL))
        return *link ? -EEXIST : -ENOENT;
    if (operation == EPOLL_CTL_DEL) {
        remove_item(epoll, link);
        inode_publish(description->inode, 0);
        return 0;
    }
    if (operation == EPOLL_CTL_ADD) {
        if (nests_badly(epoll, watched, 0))
            return -ELOOP;
        *link = epoll->spare ? epoll->spare : engine_allocate(sizeof **link);
        epoll->spare = g_steal_pointer(&(*link)->next);
    }
    **link = (struct item){.next = (*link)->next,
                           .target = watched,
                           .descriptor = target,
                           .event = *event,
                           .is_new = true,
                           .settled_at = ++description->inode->system->changes};
    inode_publish(description->inode, POLLIN);
    return 0;
}

static uint64_t queued_at(const struct item *item)
{
    return MAX(item->settled_at, news_at(item));
}

static int compare_items(const void *left, const void *right)
{
    uint64_t first = queued_at(*(struct item *const *)left);
    uint64_t second = queued_at(*(struct item *const *)right);
    return (first > second) - (first < second);
}

static int report_items(struct epoll *epoll, struct epoll_event *events, int most)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    for (struct item *item = epoll->items; item; item = item->next)
        if (due_events(item))
            g_ptr_array_add(due, item);
    g_ptr_array_sort(due, compare_items);

    int count = MIN(most, (int)due->len);
    /* Reporting only levels, and all of them, leaves everything as it was. */
    bool changed = count < (int)due->len;
    for (int i = 0; i < count; i++) {
        struct item *item = due->pdata[i];
        events[i] = (struct epoll_event){due_events(item), item->event.data};
        engine_acquire(inode_object(item->target->inode));
        item->is_new = false;
        item->settled_at = ++epoll->description.inode->system->changes;
        item->disabled = item->event.events & EPOLLONESHOT;
        changed |= (item->event.events & (EPOLLET | EPOLLONESHOT)) != 0;
    }
    engine_acquire(inode_object(epoll->description.inode));
    if (changed)
        inode_changed(epoll->description.inode, 0);
    return count;
}

int epoll_collect(int descriptor, struct epoll_event *events, int most, int64_t deadline_ns)
{
    struct description *description = descriptor_find(descriptor);
    if (!description || description->ops != &epoll_ops) {
        descriptors_look();
        return description ? -EINVAL : -EBADF;
    }
    struct hold *hold = description_hold(description);
    int result = readiness_await(&(struct readiness_wait){check_items, &description,
                                                          sizeof description, "epoll_wait",
                                                          description->inode->name, deadline_ns});
    if (result > 0)
        result = report_items((struct epoll *)description, events, most);
    description_let_go(hold);
    return result;
}
