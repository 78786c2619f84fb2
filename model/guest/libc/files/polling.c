/* poll, select and epoll; and eventfd and timerfd, which are made to be waited for with them. */
#include "guest/libc/files/wrappers.h"
#include "guest/os/descriptors/counters.h"
#include "guest/os/descriptors/epoll.h"
#include "guest/os/descriptors/readiness.h"
#include "guest/os/signals/signals.h"

#include <sys/select.h>
#include <sys/timerfd.h>

#define MILLISECOND_NS INT64_C(1000000)
enum { SELECT_SETS = 3, EVENTS_AT_ONCE_MAX = 1024 };

/* `timeout` lies outside guest memory, and NULL is for ever. */
static int deadline_of(const struct timespec *timeout, int64_t *deadline_ns)
{
    *deadline_ns = timeout ? TRY_ONLY : TIME_NEVER;
    if (!timeout || (timeout->tv_sec == 0 && timeout->tv_nsec == 0))
        return 0;
    return deadline_after(timeout, deadline_ns) ? 0 : -EINVAL;
}

static int read_deadline(const struct timespec *timeout, int64_t *deadline_ns)
{
    struct timespec copy;
    int error = timeout ? copy_in(&copy, timeout, sizeof copy) : 0;
    return error ? error : deadline_of(timeout ? &copy : NULL, deadline_ns);
}

static int64_t deadline_in(int milliseconds)
{
    if (milliseconds <= 0)
        return milliseconds ? TIME_NEVER : TRY_ONLY;
    return engine_now() + milliseconds * MILLISECOND_NS;
}

static int wait_for(struct pollfd *entries, size_t count, const char *what, int64_t deadline_ns,
                    const sigset_t *mask)
{
    /* With nothing to watch it is a sleep, and a loop around it can be parked. */
    if (count == 0 && !mask && deadline_ns != TIME_NEVER) {
        struct timespec duration = timespec_of(MAX(deadline_ns - engine_now(), 0));
        return sim_nanosleep(&duration, NULL) == 0 ? 0 : -EINTR;
    }
    signal_set earlier = signals_begin_temporary_mask(mask);
    int result = descriptors_poll(entries, count, what, deadline_ns);
    signals_end_temporary_mask(earlier);
    return result;
}

static long poll_until(struct pollfd *entries, nfds_t count, int64_t deadline_ns,
                       const sigset_t *mask)
{
    if (count > (nfds_t)descriptors_limit())
        return fail_with(EINVAL);
    struct pollfd copy[count + 1];
    int result = copy_in(copy, entries, count * sizeof *copy);
    if (result == 0)
        result = wait_for(copy, count, "poll", deadline_ns, mask);
    for (size_t i = 0; result != -EFAULT && i < count; i++)
        OBSERVED_STORE(&entries[i].revents, copy[i].revents);
    return or_errno(result);
}

static long sim_poll(struct pollfd *entries, nfds_t count, int milliseconds)
{
    return poll_until(entries, count, deadline_in(milliseconds), NULL);
}

static long sim_ppoll(struct pollfd *entries, nfds_t count, const struct timespec *timeout,
                      const sigset_t *mask)
{
    int64_t deadline_ns = 0;
    int error = read_deadline(timeout, &deadline_ns);
    return error ? fail_with(-error) : poll_until(entries, count, deadline_ns, mask);
}

/* What each of select's sets asks for, and what else puts a descriptor in it. */
static const short set_events[SELECT_SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short set_extras[SELECT_SETS] = {POLLHUP | POLLERR, POLLERR, 0};

static int fill_sets(const struct pollfd *entries, size_t count, fd_set sets[SELECT_SETS])
{
    int found = 0;
    memset(sets, 0, SELECT_SETS * sizeof *sets);
    for (const struct pollfd *entry = entries; entry < entries + count; entry++) {
        if (entry->revents & POLLNVAL)
            return -EBADF;
        for (int set = 0; set < SELECT_SETS; set++) {
            if ((entry->events & set_events[set]) &&
                (entry->revents & (set_events[set] | set_extras[set]))) {
                FD_SET(entry->fd, &sets[set]);
                found++;
            }
        }
    }
    return found;
}

static int select_until(int limit, fd_set *const sets[SELECT_SETS], int64_t deadline_ns,
                        const sigset_t *mask)
{
    if (limit < 0)
        return -EINVAL;
    limit = MIN(limit, FD_SETSIZE);
    size_t size = round_up((size_t)limit, NFDBITS) / CHAR_BIT, count = 0;
    fd_set copies[SELECT_SETS] = {0};
    for (int set = 0; set < SELECT_SETS; set++)
        if (sets[set] && copy_in(&copies[set], sets[set], size))
            return -EFAULT;
    struct pollfd entries[limit + 1];
    for (int descriptor = 0; descriptor < limit; descriptor++) {
        entries[count] = (struct pollfd){.fd = descriptor};
        for (int set = 0; set < SELECT_SETS; set++)
            if (FD_ISSET(descriptor, &copies[set]))
                entries[count].events |= set_events[set] | POLL_AS_SELECT;
        count += entries[count].events != 0;
    }
    int result = wait_for(entries, count, "select", deadline_ns, mask);
    if (result >= 0)
        result = fill_sets(entries, count, copies);
    for (int set = 0; set < SELECT_SETS && result >= 0; set++)
        if (sets[set])
            copy_out(sets[set], &copies[set], size);
    return result;
}

static long sim_select(int limit, fd_set *reads, fd_set *writes, fd_set *urgent,
                       struct timeval *timeout)
{
    struct timeval copy = {0};
    if (timeout && copy_in(&copy, timeout, sizeof copy))
        return fail_with(EFAULT);
    struct timespec duration = {copy.tv_sec + copy.tv_usec / 1000000,
                                copy.tv_usec % 1000000 * MICROSECOND_NS};
    int64_t deadline_ns = 0;
    if (deadline_of(timeout ? &duration : NULL, &deadline_ns))
        return fail_with(EINVAL);
    int result = select_until(limit, (fd_set *const[]){reads, writes, urgent}, deadline_ns, NULL);
    if (timeout && deadline_ns != TRY_ONLY && deadline_ns != TIME_NEVER) {
        struct timespec left = timespec_of(result ? MAX(deadline_ns - engine_now(), 0) : 0);
        copy = (struct timeval){left.tv_sec, left.tv_nsec / MICROSECOND_NS};
        copy_out(timeout, &copy, sizeof copy);
    }
    return or_errno(result);
}

static long sim_pselect(int limit, fd_set *reads, fd_set *writes, fd_set *urgent,
                        const struct timespec *timeout, const sigset_t *mask)
{
    int64_t deadline_ns = 0;
    int error = read_deadline(timeout, &deadline_ns);
    return or_errno(
        error ? error
              : select_until(limit, (fd_set *const[]){reads, writes, urgent}, deadline_ns, mask));
}

static long sim___fdelt_chk(long descriptor)
{
    check_room((size_t)descriptor, FD_SETSIZE - 1);
    return descriptor / NFDBITS;
}

static long sim_epoll_create1(int flags)
{
    return or_errno(epoll_open(flags));
}

static long sim_epoll_create(int size)
{
    return size > 0 ? sim_epoll_create1(0) : fail_with(EINVAL);
}

static long sim_epoll_ctl(int descriptor, int operation, int target,
                          const struct epoll_event *event)
{
    struct epoll_event copy = {0};
    int error = operation == EPOLL_CTL_DEL ? 0 : copy_in(&copy, event, sizeof copy);
    return or_errno(error ? error : epoll_control(descriptor, operation, target, &copy));
}

static long collect(int descriptor, struct epoll_event *events, int most, int64_t deadline_ns,
                    const sigset_t *mask)
{
    if (most <= 0 || is_wild(events))
        return fail_with(most <= 0 ? EINVAL : EFAULT);
    most = MIN(most, EVENTS_AT_ONCE_MAX);
    struct epoll_event copy[most];
    signal_set earlier = signals_begin_temporary_mask(mask);
    int count = epoll_collect(descriptor, copy, most, deadline_ns);
    signals_end_temporary_mask(earlier);
    if (count > 0)
        copy_out(events, copy, (size_t)count * sizeof *copy);
    return or_errno(count);
}

static long sim_epoll_pwait(int descriptor, struct epoll_event *events, int most, int milliseconds,
                            const sigset_t *mask)
{
    return collect(descriptor, events, most, deadline_in(milliseconds), mask);
}

static long sim_epoll_wait(int descriptor, struct epoll_event *events, int most, int milliseconds)
{
    return sim_epoll_pwait(descriptor, events, most, milliseconds, NULL);
}

static long sim_epoll_pwait2(int descriptor, struct epoll_event *events, int most,
                             const struct timespec *timeout, const sigset_t *mask)
{
    int64_t deadline_ns = 0;
    int error = read_deadline(timeout, &deadline_ns);
    return error ? fail_with(-error) : collect(descriptor, events, most, deadline_ns, mask);
}

static long sim_eventfd(unsigned value, int flags)
{
    return or_errno(event_counter_create(value, flags));
}

static long sim_eventfd_read(int descriptor, uint64_t *value)
{
    uint64_t count = 0;
    ssize_t size = descriptor_read(descriptor, &count, sizeof count);
    return or_errno(size < 0 ? size : copy_out(value, &count, sizeof count));
}

static long sim_eventfd_write(int descriptor, uint64_t value)
{
    return or_errno(descriptor_write(descriptor, &value, sizeof value)) < 0 ? -1 : 0;
}

static long sim_timerfd_create(clockid_t clock, int flags)
{
    return or_errno(timer_counter_create(clock, flags));
}

static long set_timer(int descriptor, const struct timer_setting *setting, struct itimerspec *old)
{
    struct timer_setting was;
    int error = timer_counter_set(descriptor, setting, &was);
    if (error || !old)
        return or_errno(error);
    int64_t left_ns = was.expiry_ns == TIME_NEVER ? 0 : MAX(was.expiry_ns - engine_clock(), 1);
    struct itimerspec answer = {timespec_of(was.interval_ns), timespec_of(left_ns)};
    return or_errno(copy_out(old, &answer, sizeof answer));
}

static long sim_timerfd_gettime(int descriptor, struct itimerspec *now)
{
    return now ? set_timer(descriptor, NULL, now) : fail_with(EFAULT);
}

static long sim_timerfd_settime(int descriptor, int flags, const struct itimerspec *wanted,
                                struct itimerspec *old)
{
    struct itimerspec copy;
    clockid_t clock = 0;
    int error = copy_in(&copy, wanted, sizeof copy);
    if (!error)
        error = timer_counter_clock(descriptor, &clock);
    if (error)
        return fail_with(-error);
    struct timer_setting setting;
    int64_t period_end_ns = 0;
    bool is_valid = flags & TFD_TIMER_ABSTIME
                        ? deadline_at(clock, &copy.it_value, &setting.expiry_ns)
                        : deadline_after(&copy.it_value, &setting.expiry_ns);
    if (!is_valid || copy.it_value.tv_sec < 0 || deadline_of(&copy.it_interval, &period_end_ns) ||
        (flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)))
        return fail_with(EINVAL);
    if (copy.it_value.tv_sec == 0 && copy.it_value.tv_nsec == 0)
        setting.expiry_ns = TIME_NEVER;
    setting.interval_ns = period_end_ns == TRY_ONLY ? 0 : period_end_ns - engine_now();
    return set_timer(descriptor, &setting, old);
}

const struct import polling_imports[] = {
    IMPORT_AS("poll __poll_chk", sim_poll, GATE_VALUE),
    IMPORT_AS("ppoll __ppoll_chk", sim_ppoll, GATE_VALUE),
    IMPORT(select),
    IMPORT(pselect),
    IMPORT(__fdelt_chk),
    IMPORT(epoll_create),
    IMPORT(epoll_create1),
    IMPORT(epoll_ctl),
    IMPORT(epoll_wait),
    IMPORT(epoll_pwait),
    IMPORT(epoll_pwait2),
    IMPORT(eventfd),
    IMPORT(eventfd_read),
    IMPORT(eventfd_write),
    IMPORT(timerfd_create),
    IMPORT(timerfd_gettime),
    IMPORT(timerfd_settime),
    {0},
};
