/* Dividing a loop among a team. Sections are a dynamic loop, and a single is an empty one. */
#include "openmp.h"

void share_leave(struct share *share)
{
    if (__atomic_sub_fetch(&share->members_left, 1, __ATOMIC_ACQ_REL) == 0)
        free(share);
}

/* Each member meets the same constructs in the same order, but with nowait not at the same time. */
bool share_begin(struct loop loop)
{
    struct member *member = member_self();
    if (loop.schedule.kind == SCHEDULE_RUNTIME)
        loop.schedule = member->task->settings.schedule;
    if (loop.schedule.kind == SCHEDULE_AUTO)
        loop.schedule = (struct schedule){SCHEDULE_STATIC, 0};
    struct share *mine = allocate(sizeof *mine);
    *mine = (struct share){.members_left = member->team->size, .loop = loop};
    compete();

    struct share *previous = member->share;
    struct share *found = NULL;
    bool first = __atomic_compare_exchange_n(&previous->next, &found, mine, false, __ATOMIC_ACQ_REL,
                                             __ATOMIC_ACQUIRE);
    if (!first)
        free(mine);
    member->share = first ? mine : found;
    member->chunks = member->chunk_begin = member->chunk_end = 0;
    share_leave(previous);
    return first;
}

static uint64_t least(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

void static_part(const struct member *member, uint64_t count, uint64_t *begin, uint64_t *end)
{
    uint64_t size = (uint64_t)member->team->size, number = (uint64_t)member->number;
    *begin = count / size * number + least(number, count % size);
    *end = *begin + count / size + (number < count % size);
}

static void take_static_chunk(struct member *member, const struct loop *loop)
{
    uint64_t chunk = loop->schedule.chunk;
    uint64_t index = member->chunks++ * (uint64_t)member->team->size + (uint64_t)member->number;
    member->chunk_begin = member->chunk_end = 0;
    if (chunk && loop->count && index <= (loop->count - 1) / chunk) {
        member->chunk_begin = index * chunk;
        member->chunk_end = member->chunk_begin + least(chunk, loop->count - member->chunk_begin);
    } else if (!chunk && member->chunks == 1) {
        static_part(member, loop->count, &member->chunk_begin, &member->chunk_end);
    }
}

static void take_dynamic_chunk(struct member *member, struct share *share)
{
    const struct schedule *schedule = &share->loop.schedule;
    uint64_t size = (uint64_t)member->team->size;
    compete();
    team_lock(member->team);
    uint64_t left = share->loop.count - share->taken;
    uint64_t chunk = schedule->chunk ? schedule->chunk : 1;
    if (schedule->kind == SCHEDULE_GUIDED && left / size >= chunk)
        chunk = left / size + (left % size != 0);
    member->chunk_begin = share->taken;
    share->taken += least(chunk, left);
    member->chunk_end = share->taken;
    team_unlock(member->team);
}

/* Gives with the team's lock held. */
static void await_turn(const struct member *member)
{
    team_lock(member->team);
    while (member->share->ordered_turn != member->chunk_begin)
        team_wait(member->team);
}

bool share_next_chunk(struct member *member)
{
    struct share *share = member->share;
    if (share->loop.ordered && member->chunk_begin != member->chunk_end) {
        await_turn(member);
        share->ordered_turn = member->chunk_end;
        team_announce(member->team);
    }
    if (share->loop.schedule.kind == SCHEDULE_STATIC)
        take_static_chunk(member, &share->loop);
    else
        take_dynamic_chunk(member, share);
    return member->chunk_begin != member->chunk_end;
}

void ordered_begin(void)
{
    const struct member *member = member_self();
    if (!member->share->loop.ordered)
        return;
    await_turn(member);
    team_unlock(member->team);
    __tsan_acquire(&member->share->ordered_turn);
}

void ordered_end(void)
{
    __tsan_release(&member_self()->share->ordered_turn);
}
