/* As in SimGrid, a transfer waits for its route's latency and then takes its share of the links.
 * SimGrid gives the shares whenever one begins or ends; the books are kept here, in integers. */
#include "engine/schedule/transfers.h"

#include "engine/base/compiler.h"
#include "engine/base/time_math.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/verdict.h"
#include "engine/simgrid/queries.h"

struct transfer {
    struct thread *thread; /* whose alarm rings at the end */
    const struct route *route;
    engine_word nanobytes_left;
    uint64_t bytes_per_second; /* 0 during the latency */
    struct alarm latency_over;
    struct transfer *next;
};

static struct {
    struct transfer *first; /* sorted by route, so that like traffic makes the same question */
    int64_t booked_ns;
    VECTOR(struct traffic) traffic;
} links;

void transfers_reset(void)
{
    links = (__typeof__(links)){0};
}

static int64_t time_left_ns(engine_word nanobytes, uint64_t bytes_per_second)
{
    engine_word left_ns = bytes_per_second ? nanobytes / bytes_per_second : 0;
    return left_ns < TIME_NEVER ? (int64_t)left_ns : TIME_NEVER;
}

static void book_progress(void)
{
    uint64_t elapsed_ns = (uint64_t)time_max(0, machine.now - links.booked_ns);
    links.booked_ns += (int64_t)elapsed_ns;
    for (struct transfer *transfer = links.first; transfer; transfer = transfer->next) {
        engine_word sent = (engine_word)transfer->bytes_per_second * elapsed_ns;
        transfer->nanobytes_left -=
            sent < transfer->nanobytes_left ? sent : transfer->nanobytes_left;
    }
}

static bool uses_links(const struct transfer *transfer)
{
    return !transfer->latency_over.place;
}

static void list_traffic(void)
{
    links.traffic.count = 0;
    struct traffic *last = NULL;
    for (const struct transfer *transfer = links.first; transfer; transfer = transfer->next) {
        if (!uses_links(transfer))
            continue;
        if (!last || last->route != transfer->route) {
            last = VECTOR_PUSH(links.traffic);
            *last = (struct traffic){.route = transfer->route};
        }
        last->transfers++;
    }
}

static void share_anew(void)
{
    book_progress();
    list_traffic();
    if (links.traffic.count && !simgrid_share_links(links.traffic.items, links.traffic.count))
        verdict_end(VERDICT_LIMIT, 1, "SimGrid could not share the links among the transfers");
    const struct traffic *traffic = links.traffic.items;
    for (struct transfer *transfer = links.first; transfer; transfer = transfer->next) {
        if (!uses_links(transfer))
            continue;
        while (traffic->route != transfer->route)
            traffic++;
        transfer->bytes_per_second = traffic->bytes_per_second;
        struct thread *thread = transfer->thread;
        thread->suspension.deadline_ns = time_add(
            links.booked_ns, time_left_ns(transfer->nanobytes_left, transfer->bytes_per_second));
        agenda_set(&thread->alarm, thread->suspension.deadline_ns);
    }
}

static void end_latency(struct alarm *alarm)
{
    (void)alarm;
    share_anew();
}

static uint64_t rank_of(const struct transfer *transfer)
{
    return (uint64_t)transfer->route->from << 32 | transfer->route->to;
}

static void add(struct transfer *transfer)
{
    struct transfer **link = &links.first;
    while (*link && rank_of(*link) <= rank_of(transfer))
        link = &(*link)->next;
    transfer->next = *link;
    *link = transfer;
    agenda_set(&transfer->latency_over, time_add(machine.now, transfer->route->latency_ns));
}

void transfer_cancel(struct thread *thread)
{
    struct transfer **link = &links.first;
    while (*link && (*link)->thread != thread)
        link = &(*link)->next;
    if (!*link)
        return;
    agenda_cancel(&(*link)->latency_over);
    *link = (*link)->next;
    share_anew();
}

void transfer_wait(struct thread *thread, uint32_t to_host, uint64_t bytes)
{
    const struct route *route = simgrid_route(thread->host->index, to_host);
    if (!route)
        engine_reach_limit(LIMIT_NO_ROUTE, 1, "a transfer finds no route from \"%s\" to \"%s\"",
                           thread->host->spec->name, engine_platform()->hosts[to_host].name);
    struct transfer transfer = {.thread = thread,
                                .route = route,
                                .nanobytes_left = (engine_word)bytes * NS_PER_SECOND,
                                .latency_over.ring = end_latency};
    int64_t alone_ns = time_left_ns(transfer.nanobytes_left, route->bytes_per_second);
    if (alone_ns && machine.scheduler.times_every_step)
        add(&transfer);
    thread_suspend(thread,
                   &(struct suspension){
                       .state = THREAD_ASLEEP,
                       .what = "transfer",
                       .deadline_ns = time_add(machine.now, time_add(route->latency_ns, alone_ns)),
                       .awaited = NO_THREAD,
                       .ended = transfer_cancel});
}
