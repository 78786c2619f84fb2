/* Plays a faulty runtime to the oracle. Each test shows the right order pass and a wrong one fail.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "host/failure.h"
#include "host/oracle/oracle.h"
#include "port/machine.h"
#include "port/port.h"

enum { CLUSTERS = 2, WINDOW = 4, AIC = 1, AIV = 2, MIX = 7 };
enum { FIRST_AIV = CLUSTERS, EXTERNAL = 0x10000, HEAP = 0x80000, BYTES = 1024 };

static jmp_buf on_failure;
static bool failure_expected;
static char failure[512];
static uint64_t next_id;

void workload_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    if (!failure_expected)
        fail_msg("the oracle said: %s", failure);
    longjmp(on_failure, 1);
}

void failure_of_host(const char *message)
{
    workload_fail("%s", message);
}

void machine_lock(void)
{
}

void machine_unlock(void)
{
}

void port_core_write_back(const volatile void *address, size_t size)
{
    (void)address;
    (void)size;
}

void port_core_barrier(void)
{
}

#define assert_caught(call, text)                                                                  \
    do {                                                                                           \
        failure_expected = true;                                                                   \
        if (setjmp(on_failure) == 0) {                                                             \
            call;                                                                                  \
            fail_msg("the oracle let it pass");                                                    \
        }                                                                                          \
        failure_expected = false;                                                                  \
        if (!strstr(failure, text))                                                                \
            fail_msg("the oracle said: %s", failure);                                              \
    } while (0)

static int begin_round(void **state)
{
    (void)state;
    oracle_end_round();
    oracle_begin_round(0, CLUSTERS, (uint32_t[]){WINDOW, WINDOW, WINDOW, WINDOW});
    oracle_name_buffer(EXTERNAL, BYTES, "x");
    oracle_begin_scope();
    next_id = 0;
    return 0;
}

static struct oracle_use part(enum use_kind kind, uint64_t first, uint64_t bytes)
{
    struct oracle_use use = {kind, .address = EXTERNAL, .creator = ORACLE_NO_TASK};
    region_init(&use.region, first, bytes);
    return use;
}

static struct oracle_use whole(enum use_kind kind)
{
    return part(kind, 0, BYTES);
}

static struct oracle_use output_of(uint64_t creator, enum use_kind kind)
{
    struct oracle_use use = whole(kind);
    use.address = HEAP;
    use.creator = creator;
    return use;
}

static struct oracle_task *add(struct oracle_request request)
{
    request.id = next_id++;
    request.name = "test";
    request.blocks += request.blocks == 0;
    return oracle_add_task(&request);
}

static uint64_t submit_as(struct oracle_request request, struct oracle_use use)
{
    oracle_add_uses(add(request), &use, 1);
    return next_id - 1;
}

static uint64_t submit(struct oracle_use use)
{
    return submit_as((struct oracle_request){.slots = AIC}, use);
}

static uint64_t submit_creator(void)
{
    return submit_as(
        (struct oracle_request){.slots = AIC, .heap_address = HEAP, .heap_bytes = BYTES},
        output_of(next_id, USE_CREATE));
}

static void run_subtask(struct oracle_subtask subtask)
{
    struct oracle_task *task = oracle_start_subtask(&subtask);
    oracle_read_inputs(task, &subtask);
    if (oracle_is_writer(task, &subtask))
        oracle_write_outputs(task);
    oracle_end_subtask(task, &subtask);
}

static void run(uint64_t task)
{
    run_subtask((struct oracle_subtask){.task = task});
    oracle_complete_task(task);
}

static void a_consumer_waits_for_each_kind_of_producer(void **state)
{
    submit(whole(USE_UPDATE));
    submit(whole(USE_READ));
    assert_caught(run(1), "task 1 of ring 0 (test) started before its producer, task 0");

    begin_round(state);
    submit(output_of(submit_creator(), USE_MENTION));
    assert_caught(oracle_ready_task(1), "became ready before its producer");

    begin_round(state);
    submit(whole(USE_READ));
    oracle_add_dependency(add((struct oracle_request){0}), 0, false);
    assert_caught(oracle_complete_task(1), "was completed before its producer");
}

static void disjoint_parts_run_in_any_order(void **state)
{
    (void)state;
    submit(part(USE_UPDATE, 0, 8));
    submit(part(USE_UPDATE, 8, 8));
    submit(whole(USE_UPDATE));
    run(1);
    run(0);
    run(2);
    assert_int_equal(oracle_check_round(), 3);
    assert_int_equal(oracle_result_bytes(), BYTES);
}

static void a_subtask_runs_exactly_once(void **state)
{
    add((struct oracle_request){.slots = AIC, .blocks = 2});
    run_subtask((struct oracle_subtask){.block = 1});
    assert_caught(oracle_complete_task(0), "completed before 1 of its parts had ended");
    assert_caught(oracle_check_round(), "never completed");
    assert_caught(run_subtask((struct oracle_subtask){.block = 1}), "a second time");
    assert_caught(run_subtask((struct oracle_subtask){.block = 2}), "no such subtask");
    assert_caught(run_subtask((struct oracle_subtask){.task = 1}), "holds no slot");
    run(0);
    assert_caught(oracle_complete_task(0), "already complete");

    begin_round(state);
    submit(whole(USE_READ));
    assert_caught(oracle_check_round(), "never ran");
}

static void a_subtask_runs_in_its_place(void **state)
{
    (void)state;
    add((struct oracle_request){.slots = MIX});
    assert_caught(run_subtask((struct oracle_subtask){.core = FIRST_AIV}), "other kind of core");
    assert_caught(run_subtask((struct oracle_subtask){.kernel = 1}), "ran kernel 1");
    run_subtask((struct oracle_subtask){.core = 0});
    run_subtask((struct oracle_subtask){.slot = 1, .core = FIRST_AIV});
    assert_caught(run_subtask((struct oracle_subtask){.slot = 2, .core = FIRST_AIV + 3}),
                  "split between clusters 0 and 1");
}

static void sync_start_blocks_wait_for_no_core(void **state)
{
    const struct oracle_request sync_start = {.slots = AIC, .blocks = 2, .sync_start = true};
    const struct oracle_subtask first = {.block = 0, .core = 0};
    const struct oracle_subtask second = {.block = 1, .core = 1};
    const struct oracle_subtask other = {.task = 1, .core = 1};
    add(sync_start);
    add((struct oracle_request){.slots = AIC});
    run_subtask(other);
    run_subtask(first);
    run_subtask(second);

    begin_round(state);
    add(sync_start);
    add((struct oracle_request){.slots = AIC});
    run_subtask(first);
    run_subtask(other);
    assert_caught(run_subtask(second), "block 1 waited on core 1 for task 1");

    begin_round(state);
    add(sync_start);
    run_subtask(first);
    assert_caught(run_subtask((struct oracle_subtask){.block = 1, .core = 0}), "start together");
}

static void a_live_slot_is_not_reused(void **state)
{
    (void)state;
    while (next_id < WINDOW)
        submit(whole(USE_READ));
    assert_caught(submit(whole(USE_READ)),
                  "slot of task 0 of ring 0 (test) while it had not ended");
    run(0);
    next_id--;
    assert_caught(submit(whole(USE_READ)), "while its scope was open");
    assert_caught(oracle_reclaim_task(0), "reclaimed while its scope was open");
    oracle_end_scope();
    next_id--;
    oracle_reclaim_task(0);
    submit(whole(USE_READ));
}

static void live_heap_bytes_are_not_reused(void **state)
{
    (void)state;
    submit(output_of(submit_creator(), USE_READ));
    oracle_end_scope();
    run(0);
    assert_caught(submit_creator(), "heap bytes of task 0 of ring 0 (test) while a consumer");
    next_id--;
    run(1);
    submit_creator();
    struct oracle_request last_byte = {.heap_address = HEAP + BYTES - 1, .heap_bytes = 1};
    assert_caught(add(last_byte), "heap bytes of task 2");
}

static void a_tensor_is_not_used_after_its_scope(void **state)
{
    (void)state;
    submit_creator();
    oracle_end_scope();
    assert_caught(submit(output_of(0, USE_READ)), "whose scope has ended");
}

static void submit_unordered(enum use_kind first, enum use_kind second, bool trusted)
{
    begin_round(NULL);
    if (trusted)
        oracle_trust_graph();
    struct oracle_request request = {.slots = AIC, .manual_scope = second == USE_READ};
    submit_as(request, whole(first));
    submit_as(request, whole(second));
}

static void a_forgotten_dependency_gives_a_wrong_checksum(void **state)
{
    (void)state;
    submit_unordered(USE_UPDATE, USE_READ, false);
    assert_caught(run(1), "(x) before task 0 of ring 0 (test) had written it");

    submit_unordered(USE_READ, USE_UPDATE, false);
    run(1);
    assert_caught(run(0), "overwritten too early");

    submit_unordered(USE_OVERWRITE, USE_OVERWRITE, false);
    run(1);
    run(0);
    assert_caught(oracle_check_round(), "x does not hold, from byte 0, what task 1");
}

static void a_trusted_graph_passes_in_any_order_that_the_runtime_allows(void **state)
{
    (void)state;
    static const enum use_kind pairs[][2] = {
        {USE_UPDATE, USE_READ}, {USE_READ, USE_UPDATE}, {USE_OVERWRITE, USE_OVERWRITE}};
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0]; i++) {
        submit_unordered(pairs[i][0], pairs[i][1], true);
        run(1);
        run(0);
        assert_int_equal(oracle_check_round(), 2);
    }
}

static void a_predicate_decides(void **state)
{
    (void)state;
    struct oracle_request request = {.slots = AIC, .predicated = true};
    request.description.outcome = WORKLOAD_MUST_RUN;
    add(request);
    request.description.outcome = WORKLOAD_MUST_SKIP;
    add(request);
    assert_caught(oracle_skip_task(0), "without a false predicate");
    assert_caught(run(1), "although its predicate is false");
    run(0);
    oracle_skip_task(1);
    assert_true(oracle_complete_task(1));
}

static void an_async_task_ends_with_its_transfer(void **state)
{
    (void)state;
    struct oracle_task *task = add((struct oracle_request){.slots = AIC, .transfers = true});
    assert_caught(run(0), "completed before 1 of its parts");
    oracle_end_transfer(task);
    assert_false(oracle_complete_task(0));
}

static void the_orchestrator_waits_for_writers_and_readers(void **state)
{
    (void)state;
    struct oracle_use inside = part(USE_READ, 4, 4);
    struct oracle_use outside = part(USE_READ, 8, 4);
    struct oracle_use write = output_of(1, USE_OVERWRITE);
    submit(part(USE_UPDATE, 0, 8));
    submit(output_of(submit_creator(), USE_READ));
    oracle_access(&outside);
    assert_caught(oracle_access(&inside), "read a tensor before its writer");
    run(0);
    oracle_access(&inside);
    run(1);
    assert_caught(oracle_access(&write), "while a consumer still needed it");
    run(2);
    oracle_access(&write);
}

#define oracle_test(name) cmocka_unit_test_setup(name, begin_round)

int main(void)
{
    const struct CMUnitTest tests[] = {
        oracle_test(a_consumer_waits_for_each_kind_of_producer),
        oracle_test(disjoint_parts_run_in_any_order),
        oracle_test(a_subtask_runs_exactly_once),
        oracle_test(a_subtask_runs_in_its_place),
        oracle_test(sync_start_blocks_wait_for_no_core),
        oracle_test(a_live_slot_is_not_reused),
        oracle_test(live_heap_bytes_are_not_reused),
        oracle_test(a_tensor_is_not_used_after_its_scope),
        oracle_test(a_forgotten_dependency_gives_a_wrong_checksum),
        oracle_test(a_trusted_graph_passes_in_any_order_that_the_runtime_allows),
        oracle_test(a_predicate_decides),
        oracle_test(an_async_task_ends_with_its_transfer),
        oracle_test(the_orchestrator_waits_for_writers_and_readers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
