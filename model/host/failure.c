#include "host/failure.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "host/workload.h"
#include "port/machine.h"

enum { LINE_SIZE = 512, GENERIC_STATUS = -1, WRONG_RESULT_STATUS = 1 };

struct error_text {
    int32_t code;
    const char *name, *meaning, *hint;
};

static const struct error_text error_texts[] = {
    {RT_ERROR_SCOPE_DEADLOCK, "SCOPE_DEADLOCK", "one scope holds every task slot of its ring",
     "split the scope, or raise task-window"},
    {RT_ERROR_HEAP_RING_DEADLOCK, "HEAP_RING_DEADLOCK",
     "a ring's heap had no room for a task's outputs, and none came free",
     "end scopes sooner, or raise heap"},
    {RT_ERROR_FLOW_CONTROL_DEADLOCK, "FLOW_CONTROL_DEADLOCK",
     "a ring had no free task slot, and none came free",
     "nest scopes less deeply, or raise task-window; a slow task at the ring's head looks the "
     "same"},
    {RT_ERROR_DEP_POOL_OVERFLOW, "DEP_POOL_OVERFLOW",
     "a ring had too few dependency entries for a task's producers",
     "give the task fewer producers, or raise dep-pool"},
    {RT_ERROR_INVALID_ARGS, "INVALID_ARGS", "the orchestration function made an invalid call",
     "the FATAL line above names the argument"},
    {RT_ERROR_REQUIRE_SYNC_START_INVALID, "REQUIRE_SYNC_START_INVALID",
     "a sync-start task has more blocks than the device can hold at once",
     "size it by rt_available_cluster_count or rt_available_aiv_count"},
    {RT_ERROR_TENSOR_WAIT_TIMEOUT, "TENSOR_WAIT_TIMEOUT",
     "the orchestrator waited too long to read or write a tensor",
     "look for a slow or hung task that uses the tensor, or raise tensor-timeout"},
    {RT_ERROR_EXPLICIT_ORCH_FATAL, "EXPLICIT_ORCH_FATAL",
     "the orchestration function reported a fatal error", "the FATAL line above has its message"},
    {RT_ERROR_TENSORMAP_OVERFLOW, "TENSORMAP_OVERFLOW",
     "the tensormap had no room for a task's writes, and none came free",
     "end scopes sooner, or raise tensormap"},
    {RT_ERROR_SCHEDULER_TIMEOUT, "SCHEDULER_TIMEOUT", "a scheduler made no progress for too long",
     "see sub_class; a core that is only waiting for a CPU looks like a hung kernel"},
    {RT_ERROR_ASYNC_COMPLETION_INVALID, "ASYNC_COMPLETION_INVALID",
     "a kernel registered or reported an invalid completion",
     "check each condition's kind and address"},
    {RT_ERROR_ASYNC_WAIT_OVERFLOW, "ASYNC_WAIT_OVERFLOW",
     "too many async conditions, or too many tasks waiting on them",
     "keep to 64 conditions for a kernel and 64 waiting tasks"},
    {RT_ERROR_ASYNC_REGISTRATION_FAILED, "ASYNC_REGISTRATION_FAILED",
     "a task's async conditions could not be registered",
     "keep to 64 conditions for all of a task's subtasks together"},
};

/* It is all that there is to tell of a failure without a code. */
static char first_log_line[LINE_SIZE] = "an AICPU thread failed";
static atomic_flag has_logged = ATOMIC_FLAG_INIT;
static bool errors_expected;

void failure_expect_errors(bool expected)
{
    errors_expected = expected;
}

static const struct error_text *text_of(int32_t code)
{
    static const struct error_text users = {0, "UNKNOWN", "a code of the orchestration's own",
                                            "the FATAL line above has its message"};
    for (size_t i = 0; i < sizeof error_texts / sizeof error_texts[0]; i++) {
        if (error_texts[i].code == code)
            return &error_texts[i];
    }
    return &users;
}

static const char *label_of(enum rt_stall_class detail)
{
    switch (detail) {
    case RT_STALL_RUNNING:
        return "S1:running-stalled";
    case RT_STALL_READY:
        return "S3:ready-but-all-idle";
    case RT_STALL_DEPENDENCY:
        return "S4:dependency-deadlock";
    case RT_STALL_ORCHESTRATOR:
        return "S5:orchestrator-starvation";
    default:
        return "unknown:accounting/corruption";
    }
}

static void log_error(const char *field, int32_t code)
{
    if (code == RT_OK)
        return;
    const struct error_text *text = text_of(code);
    fprintf(stderr, "error detail: %s=%d %s - %s\nerror hint: %s\n", field, code, text->name,
            text->meaning, text->hint);
}

static void log_stall(const struct rt_stall *stall)
{
    fprintf(stderr,
            "PTO2 scheduler timeout sub_class=%s (detail=%d) completed=%u/%u running=%u ready=%u "
            "waiting=%u orch_done=%d stuck_task_id=%" PRId64 " stuck_core=%d\n",
            label_of(stall->detail), (int)stall->detail, stall->completed, stall->total,
            stall->running, stall->ready, stall->waiting, stall->orchestration_done,
            (int64_t)stall->stuck_task, stall->stuck_core);
}

void failure_of_runtime(const struct rt_result *result, bool a_thread_failed)
{
    int32_t status = rt_status(result, a_thread_failed);
    fprintf(stderr,
            "PTO2 runtime failed: orch_error_code=%d sched_error_code=%d runtime_status=%d\n",
            result->orch_error_code, result->sched_error_code, status);
    log_error("orch_error_code", result->orch_error_code);
    log_error("sched_error_code", result->sched_error_code);
    if (result->sched_error_code == RT_ERROR_SCHEDULER_TIMEOUT)
        log_stall(&result->stall);

    if (result->orch_error_code == RT_OK && result->sched_error_code == RT_OK)
        machine_fail(MACHINE_RUNTIME_ERROR, status, first_log_line);
    const struct error_text *text = text_of(-status);
    bool stalled = result->orch_error_code == RT_OK && -status == RT_ERROR_SCHEDULER_TIMEOUT;
    char message[LINE_SIZE];
    snprintf(message, sizeof message, "%s: %s", text->name,
             stalled ? label_of(result->stall.detail) : text->meaning);
    machine_fail(MACHINE_RUNTIME_ERROR, status, message);
}

void failure_of_host(const char *message)
{
    machine_fail(MACHINE_RUNTIME_ERROR, GENERIC_STATUS, message);
}

void workload_fail(const char *format, ...)
{
    char message[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    machine_fail(MACHINE_WRONG_RESULT, WRONG_RESULT_STATUS, message);
}

/* One write for a line, so that threads do not mix theirs. */
void port_log(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (errors_expected) {
        printf("in a round that is to fail: %s\n", line);
        return;
    }
    machine_note_error();
    if (!atomic_flag_test_and_set(&has_logged))
        snprintf(first_log_line, sizeof first_log_line, "%s", line);
    fprintf(stderr, "%s\n", line);
}
