#include "session/checkpoints.h"

#include <string.h>

static void make_mark(uint64_t digest, guint8 mark[CHECKPOINT_SIZE])
{
    uint64_t folded = digest ^ digest >> 16 ^ digest >> 32 ^ digest >> 48;
    mark[0] = (guint8)folded;
    mark[1] = (guint8)(folded >> 8);
}

static void drop_every_other(struct checkpoints *checkpoints)
{
    GByteArray *marks = checkpoints->marks;
    size_t kept = marks->len / CHECKPOINT_SIZE / 2;
    for (size_t i = 0; i < kept; i++)
        memcpy(marks->data + i * CHECKPOINT_SIZE, marks->data + (2 * i + 1) * CHECKPOINT_SIZE,
               CHECKPOINT_SIZE);
    g_byte_array_set_size(marks, (guint)(kept * CHECKPOINT_SIZE));
    checkpoints->stride *= 2;
}

static void record_event(void *self, const struct trace_event *event)
{
    struct checkpoints *checkpoints = self;
    if (event->kind != TRACE_STEP || ++checkpoints->steps % checkpoints->stride != 0)
        return;
    guint8 mark[CHECKPOINT_SIZE];
    make_mark(event->digest, mark);
    g_byte_array_append(checkpoints->marks, mark, sizeof mark);
    if (checkpoints->marks->len > CHECKPOINTS_MAX * CHECKPOINT_SIZE)
        drop_every_other(checkpoints);
}

struct observer checkpoints_record(struct checkpoints *checkpoints)
{
    *checkpoints = (struct checkpoints){.stride = 1, .marks = g_byte_array_new()};
    return (struct observer){checkpoints, record_event};
}

static void match_event(void *self, const struct trace_event *event)
{
    struct checkpoint_match *match = self;
    const struct checkpoints *expected = match->expected;
    if (event->kind != TRACE_STEP || match->departed)
        return;
    match->latest = (struct checkpoint_step){event->index, event->time_ns, event->step};
    if (match->earliest.index == 0)
        match->earliest = match->latest;

    if (++match->steps > expected->steps) {
        match->departed = true;
    } else if (match->steps % expected->stride == 0) {
        guint8 mark[CHECKPOINT_SIZE];
        make_mark(event->digest, mark);
        size_t offset = (match->steps / expected->stride - 1) * CHECKPOINT_SIZE;
        match->departed = memcmp(mark, expected->marks->data + offset, sizeof mark) != 0;
        if (!match->departed)
            match->earliest.index = 0;
    }
}

struct observer checkpoints_match(struct checkpoint_match *match,
                                  const struct checkpoints *expected)
{
    *match = (struct checkpoint_match){.expected = expected};
    return (struct observer){match, match_event};
}
