#include "guest/os/descriptors/counters.h"

#include "engine/kernel.h"
#include "guest/os/descriptors/transfer.h"

#include <sys/eventfd.h>
#include <sys/timerfd.h>

#define COUNT_MAX (UINT64_MAX - 1)

struct event_counter {
    struct description description;
    uint64_t count;
    bool is_semaphore;
};

struct timer_counter {
    struct description description;
    clockid_t clock;
    struct timer_setting setting; /* its first expiry that has not been read */
};

/* Linux lets these be sought, to no effect. */
static off_t stay(struct description *description, off_t offset, int whence)
{
    (void)description, (void)offset, (void)whence;
    return 0;
}

static ssize_t read_events(struct description *description, struct transfer *transfer)
{
    struct event_counter *counter = (struct event_counter *)description;
    uint64_t taken = counter->is_semaphore ? 1 : counter->count;
    if (transfer->size < sizeof taken)
        return -EINVAL;
    if (counter->count == 0)
        return -EAGAIN;
    counter->count -= taken;
    inode_changed(description->inode, POLLOUT);
    return (ssize_t)transfer_put(transfer, &taken, sizeof taken);
}

static ssize_t write_events(struct description *description, struct transfer *transfer)
{
    struct event_counter *counter = (struct event_counter *)description;
    uint64_t added = 0;
    struct transfer ahead = *transfer;
    if (transfer_get(&ahead, &added, sizeof added) < sizeof added || added > COUNT_MAX)
        return -EINVAL;
    if (added > COUNT_MAX - counter->count)
        return -EAGAIN;
    counter->count += added;
    inode_publish(description->inode, POLLIN);
    transfer->size = transfer->done = sizeof added;
    return sizeof added;
}

static unsigned counter_events(struct description *description)
{
    uint64_t count = ((const struct event_counter *)description)->count;
    return (count > 0 ? POLLIN : 0) | (count < COUNT_MAX ? POLLOUT : 0);
}

static const struct description_ops event_ops = {.kind = "eventfd",
                                                 .reading = "read",
                                                 .writing = "write",
                                                 .read = read_events,
                                                 .write = write_events,
                                                 .events = counter_events,
                                                 .seek = stay};

int event_counter_create(unsigned value, int flags)
{
    if (flags & ~(EFD_SEMAPHORE | EFD_NONBLOCK | EFD_CLOEXEC))
        return -EINVAL;
    descriptors_look();
    struct event_counter *counter =
        description_new(sizeof *counter, &event_ops, NULL, O_RDWR | (flags & O_NONBLOCK));
    counter->count = value;
    counter->is_semaphore = flags & EFD_SEMAPHORE;
    return descriptor_add(&counter->description, 0, flags);
}

/* Moves the setting on to its first expiry after now, and gives how many it has passed. */
static uint64_t catch_up(struct timer_setting *setting)
{
    if (engine_now() < setting->expiry_ns)
        return 0;
    if (setting->interval_ns == 0) {
        setting->expiry_ns = TIME_NEVER;
        return 1;
    }
    int64_t count = (engine_now() - setting->expiry_ns) / setting->interval_ns + 1;
    if (__builtin_add_overflow(setting->expiry_ns, count * setting->interval_ns,
                               &setting->expiry_ns))
        setting->expiry_ns = TIME_NEVER;
    return (uint64_t)count;
}

static ssize_t read_timer(struct description *description, struct transfer *transfer)
{
    if (transfer->size < sizeof(uint64_t))
        return -EINVAL;
    uint64_t count = catch_up(&((struct timer_counter *)description)->setting);
    if (count == 0)
        return -EAGAIN;
    /* Its next expiry is a new edge. */
    inode_changed(description->inode, POLLIN);
    return (ssize_t)transfer_put(transfer, &count, sizeof count);
}

static unsigned timer_events(struct description *description)
{
    return engine_now() >= ((struct timer_counter *)description)->setting.expiry_ns ? POLLIN : 0;
}

static int64_t timer_ready_at(struct description *description)
{
    int64_t expiry_ns = ((const struct timer_counter *)description)->setting.expiry_ns;
    return expiry_ns > engine_now() ? expiry_ns : TIME_NEVER;
}

static const struct description_ops timer_ops = {.kind = "timerfd",
                                                 .reading = "read",
                                                 .read = read_timer,
                                                 .events = timer_events,
                                                 .ready_at = timer_ready_at,
                                                 .seek = stay};

int timer_counter_create(clockid_t clock, int flags)
{
    if (clock == CLOCK_REALTIME_ALARM || clock == CLOCK_BOOTTIME_ALARM)
        return -EPERM;
    if ((flags & ~(TFD_NONBLOCK | TFD_CLOEXEC)) ||
        (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME))
        return -EINVAL;
    descriptors_look();
    struct timer_counter *timer =
        description_new(sizeof *timer, &timer_ops, NULL, O_RDWR | (flags & O_NONBLOCK));
    timer->clock = clock;
    timer->setting.expiry_ns = TIME_NEVER;
    return descriptor_add(&timer->description, 0, flags);
}

int timer_counter_clock(int descriptor, clockid_t *clock)
{
    const struct description *description = descriptor_find(descriptor);
    if (!description || description->ops != &timer_ops)
        return description ? -EINVAL : -EBADF;
    *clock = ((const struct timer_counter *)description)->clock;
    return 0;
}

int timer_counter_set(int descriptor, const struct timer_setting *setting,
                      struct timer_setting *old)
{
    struct description *description = descriptor_look(descriptor);
    if (!description || description->ops != &timer_ops)
        return description ? -EINVAL : -EBADF;
    struct timer_counter *timer = (struct timer_counter *)description;
    *old = timer->setting;
    catch_up(old);
    if (setting) {
        timer->setting = *setting;
        inode_publish(description->inode, POLLIN);
    }
    return 0;
}
