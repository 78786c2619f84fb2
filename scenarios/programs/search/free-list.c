/* A lock-free list whose head can return to an old value while a thread is about to swap it. The
 * fix counts the changes in the head's upper bits. */
#include "threads.h"

#include <stdatomic.h>

enum { NODES = 8, NODE_MASK = 0xff };

static int rounds;
static unsigned change_step;
static atomic_uint head, next[NODES + 1];
static atomic_bool owned[NODES + 1];

static unsigned successor(unsigned old, unsigned node)
{
    return ((old & ~(unsigned)NODE_MASK) + change_step) | node;
}

static unsigned take(void)
{
    unsigned old = head;
    while (!atomic_compare_exchange_strong(&head, &old, successor(old, next[old & NODE_MASK])))
        continue;
    bool was_owned = atomic_exchange(&owned[old & NODE_MASK], true);
    assert(!was_owned);
    return old & NODE_MASK;
}

static void give(unsigned node)
{
    owned[node] = false;
    unsigned old = head;
    do
        next[node] = old & NODE_MASK;
    while (!atomic_compare_exchange_strong(&head, &old, successor(old, node)));
}

static void *work(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        unsigned first = take();
        unsigned second = take();
        give(first);
        give(second);
    }
    return unused;
}

int main(int argc, char **argv)
{
    change_step = is_fixed(argc, argv) ? NODE_MASK + 1 : 0;
    rounds = size_argument(argc - 1, argv + 1, 2);
    for (unsigned node = 0; node < NODES; node++)
        next[node] = node + 1;
    start(size_argument(argc, argv, 3), work);
    return join_all();
}
