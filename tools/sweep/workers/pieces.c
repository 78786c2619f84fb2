#include "sweep/workers/pieces.h"

#include "sweep/tally/exploration.h"

struct piece {
    struct seed_span seeds;
    struct tally *tally;
};

static void clear_piece(void *element)
{
    tally_free(((struct piece *)element)->tally);
}

static struct piece *piece_at(const struct pieces *pieces, guint index)
{
    return &g_array_index(pieces->list, struct piece, index);
}

struct pieces pieces_new(const struct judge *judge, struct seed_span seeds)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct piece));
    g_array_set_clear_func(list, clear_piece);
    return (struct pieces){.judge = judge, .list = list, .cutoff = seeds.end};
}

static void lower_cutoff(struct pieces *pieces, const struct piece *piece)
{
    const struct judge *judge = pieces->judge;
    if (exploration_is_over(piece->tally) ||
        (judge->settled && judge->settled(judge->context, piece->tally)))
        pieces->cutoff = MIN(pieces->cutoff, piece->seeds.end);
}

static void join_with_next(struct pieces *pieces, guint index)
{
    if (index + 1 >= pieces->list->len)
        return;
    struct piece *piece = piece_at(pieces, index);
    const struct piece *next = piece_at(pieces, index + 1);
    if (piece->seeds.end != next->seeds.first || piece->seeds.end >= pieces->cutoff)
        return;
    tally_merge(piece->tally, next->tally);
    piece->seeds.end = next->seeds.end;
    lower_cutoff(pieces, piece);
    g_array_remove_index(pieces->list, index + 1);
}

void pieces_add(struct pieces *pieces, struct seed_span done, struct tally *tally)
{
    struct piece piece = {done, tally};
    pieces->runs += tally_runs(tally);
    pieces->failures += tally_failures(tally);
    lower_cutoff(pieces, &piece);

    guint index = 0;
    while (index < pieces->list->len && piece_at(pieces, index)->seeds.first < done.first)
        index++;
    g_array_insert_val(pieces->list, index, piece);
    join_with_next(pieces, index);
    if (index > 0)
        join_with_next(pieces, index - 1);
}

bool pieces_are_whole(const struct pieces *pieces, uint64_t first)
{
    if (pieces->list->len == 0)
        return first >= pieces->cutoff;
    struct seed_span seeds = piece_at(pieces, 0)->seeds;
    return seeds.first == first && seeds.end >= pieces->cutoff;
}

void pieces_finish(struct pieces *pieces, struct tally *tally)
{
    for (guint i = 0; i < pieces->list->len && piece_at(pieces, i)->seeds.first < pieces->cutoff;
         i++)
        tally_merge(tally, piece_at(pieces, i)->tally);
    g_array_unref(pieces->list);
}
