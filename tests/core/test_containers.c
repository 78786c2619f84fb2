/* The heap ring, the queue and the tensormap, each against a simpler model. */
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "core/heap.h"
#include "core/queue.h"
#include "core/tensormap.h"
#include "testing.h"

enum { TRIALS = 20000 };

static void heap_never_hands_out_a_live_byte(void **state)
{
    (void)state;
    enum { SIZE = 50 };
    struct rt_heap heap = {.size = SIZE};
    bool live[SIZE] = {false};
    uint64_t begins[SIZE], ends[SIZE];
    uint32_t oldest = 0, next = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t size = 1 + random_below(20);
        if (random_below(2) && rt_heap_find(&heap, size) != RT_HEAP_FULL) {
            uint64_t begin = rt_heap_allocate(&heap, size);
            assert_true(begin + size <= SIZE);
            assert_null(memchr(live + begin, true, size));
            memset(live + begin, true, size);
            begins[next % SIZE] = begin;
            ends[next++ % SIZE] = begin + size;
        } else if (oldest != next) {
            uint32_t piece = oldest++ % SIZE;
            memset(live + begins[piece], false, ends[piece] - begins[piece]);
            rt_heap_free(&heap, ends[piece]);
        }
        assert_int_equal(rt_heap_used(&heap) == 0, oldest == next);
        assert_int_equal(rt_heap_find(&heap, SIZE) == 0, oldest == next);
    }
}

static void heap_wraps_only_into_a_strictly_larger_gap(void **state)
{
    (void)state;
    struct rt_heap heap = {.size = 100};
    rt_heap_allocate(&heap, 40);
    rt_heap_allocate(&heap, 50);
    rt_heap_free(&heap, 40);
    assert_int_equal(rt_heap_find(&heap, 10), 90);
    assert_int_equal(rt_heap_find(&heap, 40), RT_HEAP_FULL);
    assert_int_equal(rt_heap_allocate(&heap, 30), 0);
    assert_int_equal(rt_heap_used(&heap), 90);
    assert_int_equal(rt_heap_find(&heap, 10), RT_HEAP_FULL);
    assert_int_equal(rt_heap_find(&heap, 9), 30);
}

enum { CAPACITY = 8 };

static void queue_keeps_order_as_its_positions_wrap(void **state)
{
    (void)state;
    _Atomic uint64_t cells[CAPACITY] = {0};
    const uint32_t start = UINT32_MAX - 100;
    struct rt_queue queue = {.cells = cells, .mask = CAPACITY - 1, .head = start, .tail = start};
    uint32_t pushed = 0, taken = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct rt_queue_head head = rt_queue_peek(&queue);
        assert_int_equal(head.exists, pushed != taken);
        if (random_below(2) && pushed - taken < CAPACITY) {
            rt_queue_push(&queue, pushed++);
        } else if (head.exists) {
            assert_int_equal(head.entry, taken++);
            assert_true(rt_queue_take(&queue, head));
            assert_false(rt_queue_take(&queue, head));
        }
    }
    rt_queue_clear(&queue);
    assert_false(rt_queue_peek(&queue).exists);
}

struct circle {
    struct rt_queue queue;
    uint32_t visits[CAPACITY]; /* plain: the queue alone must hand each entry over */
};

static void *pass_entries_round(void *argument)
{
    struct circle *circle = argument;
    for (int taken = 0; taken < TRIALS;) {
        struct rt_queue_head head = rt_queue_peek(&circle->queue);
        if (head.exists && rt_queue_take(&circle->queue, head)) {
            circle->visits[head.entry]++;
            rt_queue_push(&circle->queue, head.entry);
            taken++;
        } else {
            sched_yield();
        }
    }
    return NULL;
}

static void full_queue_loses_nothing_among_threads(void **state)
{
    (void)state;
    _Atomic uint64_t cells[CAPACITY] = {0};
    struct circle circle = {.queue = {.cells = cells, .mask = CAPACITY - 1}};
    for (uint32_t entry = 0; entry < CAPACITY; entry++)
        rt_queue_push(&circle.queue, entry);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, pass_entries_round, &circle), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);

    uint32_t entries = 0, visits = 0;
    for (struct rt_queue_head head; (head = rt_queue_peek(&circle.queue)).exists;) {
        rt_queue_take(&circle.queue, head);
        entries |= 1U << head.entry;
        visits += circle.visits[head.entry];
    }
    assert_int_equal(entries, (1U << CAPACITY) - 1);
    assert_int_equal(visits, 4 * TRIALS);
}

enum { RECORDS = 32 };

/* Oldest first. */
struct write_list {
    struct write {
        uint64_t task;
        struct rt_tensor tensor;
    } writes[RECORDS];
    uint32_t count;
};

static void remove_write(struct write_list *list, uint32_t i)
{
    memmove(&list->writes[i], &list->writes[i + 1], (--list->count - i) * sizeof list->writes[0]);
}

static void hash_edge(void *context, uint64_t producer, enum port_edge source, uint32_t index,
                      const struct rt_tensor *written)
{
    (void)index, (void)written;
    uint64_t *hash = context;
    *hash = (*hash * 31 + producer) * 31 + source;
}

static uint64_t derive_from_list(struct write_list *list, const struct rt_arg *arg)
{
    uint64_t hash = 1;
    if (arg->kind == RT_OUTPUT)
        return hash;
    if (arg->tensor->creator != RT_NO_TASK)
        hash_edge(&hash, arg->tensor->creator, PORT_EDGE_CREATOR, 0, NULL);
    if (arg->tensor->manual_dep || arg->kind == RT_OUTPUT_EXISTING || arg->kind == RT_NO_DEP)
        return hash;
    for (uint32_t i = list->count; i-- > 0;) {
        enum rt_overlap overlap = rt_tensor_overlap(arg->tensor, &list->writes[i].tensor);
        if (overlap != RT_DISJOINT)
            hash_edge(&hash, list->writes[i].task,
                      overlap == RT_COVERED ? PORT_EDGE_COVERED : PORT_EDGE_OVERLAP, 0, NULL);
        if (overlap == RT_COVERED && arg->kind == RT_INOUT)
            remove_write(list, i);
    }
    return hash;
}

static void tensormap_agrees_with_a_list(void **state)
{
    (void)state;
    static struct rt_record records[RECORDS];
    static struct rt_tensormap map = {.records = records, .capacity = RECORDS};
    static struct write_list list;
    for (uint32_t index = 0; index < TRIALS; index++) {
        uint32_t ring = random_below(RT_RINGS);
        uint32_t begin = random_below(8);
        struct rt_tensor tensor =
            rt_tensor_make(1024U << random_below(3), RT_INT8, 1, (uint32_t[]){16});
        tensor = rt_tensor_slice(&tensor, 0, begin, begin + 1 + random_below(8), 1);
        tensor.manual_dep = random_below(8) == 0;
        tensor.creator = random_below(2) ? RT_NO_TASK : 0;
        struct rt_arg arg = rt_argument((enum rt_arg_kind)random_below(RT_NO_DEP + 1), &tensor);

        uint64_t hash = 1;
        rt_tensormap_derive(&map, &arg, 0, hash_edge, &hash);
        assert_int_equal(hash, derive_from_list(&list, &arg));
        if (rt_tensormap_is_write(&arg) && list.count < RECORDS) {
            list.writes[list.count++] = (struct write){(uint64_t)ring << 32 | index, tensor};
            rt_tensormap_record(&map, (uint64_t)ring << 32 | index, &tensor);
        }
        if (random_below(32) == 0) {
            uint32_t watermark = index - random_below(index / 1000 + 1);
            rt_tensormap_retire(&map, ring, watermark);
            for (uint32_t i = list.count; i-- > 0;)
                if (RT_TASK_RING(list.writes[i].task) == ring &&
                    RT_TASK_INDEX(list.writes[i].task) < watermark)
                    remove_write(&list, i);
        }
        assert_int_equal(map.used, list.count);
    }
    assert_in_range(map.ever_used, 1, RECORDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_never_hands_out_a_live_byte),
        cmocka_unit_test(heap_wraps_only_into_a_strictly_larger_gap),
        cmocka_unit_test(queue_keeps_order_as_its_positions_wrap),
        cmocka_unit_test(full_queue_loses_nothing_among_threads),
        cmocka_unit_test(tensormap_agrees_with_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
