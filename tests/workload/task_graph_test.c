#include "engine/result.h"
#include "host/records.h"
#include "workload/workload.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void add(GByteArray *records, const void *record, size_t size)
{
    g_byte_array_append(records, record, (guint)size);
}

static void begin_round(GByteArray *records)
{
    struct record_round round = {{RECORD_ROUND, sizeof round, 0}, .clusters = 1, .schedulers = 1};
    add(records, &round, sizeof round);
}

static void submit(GByteArray *records, uint64_t id, const uint64_t *producers, uint32_t count)
{
    struct record_task task = {.id = id, .kernels = {-1, 7, -1}, .dependency_count = count};
    task.header.kind = RECORD_TASK;
    task.header.size = (uint32_t)(sizeof task + count * sizeof(struct record_dependency));
    add(records, &task, sizeof task);
    for (uint32_t i = 0; i < count; i++)
        add(records, &(struct record_dependency){.producer = producers[i]},
            sizeof(struct record_dependency));
}

static void start(GByteArray *records, uint64_t id, uint32_t token, int64_t time_ns)
{
    struct record_subtask subtask = {
        {RECORD_START, sizeof subtask, time_ns}, .task = id, .core = 1, .token = token};
    add(records, &subtask, sizeof subtask);
}

static void complete(GByteArray *records, uint64_t id, int64_t time_ns, bool skipped)
{
    struct record_completed record = {
        {RECORD_COMPLETED, sizeof record, time_ns}, .task = id, .skipped = skipped};
    add(records, &record, sizeof record);
}

static struct task_graph *graph_of(const GByteArray *records)
{
    struct artifact artifact = {RECORDS_ARTIFACT, 0, records->data, records->len};
    struct process_info process = {.ended_ns = TIME_NEVER};
    return task_graph_of_run(&(struct run_result){.failed_thread = NO_THREAD,
                                                  .processes = &process,
                                                  .process_count = 1,
                                                  .artifacts = &artifact,
                                                  .artifact_count = 1});
}

static void a_hang_shows_each_state_and_the_path_to_the_culprit(void **state)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    (void)state;
    begin_round(records);
    submit(records, 0, NULL, 0);
    submit(records, 1, NULL, 0);
    submit(records, 2, (uint64_t[]){0, 1, 0}, 3);
    submit(records, 3, (uint64_t[]){1}, 1);
    submit(records, 4, (uint64_t[]){1, 2}, 2);
    start(records, 0, 1, 10);
    complete(records, 1, 20, true);
    complete(records, 0, 30, false);
    start(records, 2, 2, 40);

    struct task_graph *graph = graph_of(records);
    const enum task_state states[] = {TASK_DONE, TASK_SKIPPED, TASK_RUNNING, TASK_READY,
                                      TASK_WAITING};
    assert_int_equal(graph->task_count, G_N_ELEMENTS(states));
    assert_int_equal(graph->edge_count, 5);
    for (uint32_t i = 0; i < G_N_ELEMENTS(states); i++) {
        assert_int_equal(graph->tasks[i].state, states[i]);
        assert_int_equal(graph->tasks[i].critical, i % 2 == 0);
    }
    assert_string_equal(graph->tasks[0].name, "kernel 7");
    assert_int_equal(graph->tasks[0].started_ns, 10);
    assert_int_equal(graph->tasks[0].ended_ns, 30);
    task_graph_free(graph);
}

static void only_whole_records_of_the_last_round_count(void **state)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    (void)state;
    begin_round(records);
    assert_null(graph_of(records));
    submit(records, 0, NULL, 0);
    complete(records, 0, 10, false);
    begin_round(records);
    submit(records, 0, NULL, 0);
    submit(records, 1, (uint64_t[]){0}, 1);
    g_byte_array_set_size(records, records->len - 1);

    struct task_graph *graph = graph_of(records);
    assert_int_equal(graph->task_count, 1);
    assert_int_equal(graph->tasks[0].state, TASK_READY);
    task_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hang_shows_each_state_and_the_path_to_the_culprit),
        cmocka_unit_test(only_whole_records_of_the_last_round_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
