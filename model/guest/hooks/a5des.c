/* The calls of include/a5des.h. Most are the engine's own. */
#include "guest/include/a5des.h"

#include "guest/libc/calls.h"
#include "guest/os/stacks.h"

_Static_assert(A5DES_NO_CACHE == NO_CACHE && A5DES_FOREVER == TIME_NEVER, "passed on unchanged");

static void sim_a5des_compute(int64_t duration_ns)
{
    engine_compute(MAX(duration_ns, 0));
}

static void sim_a5des_charge(int64_t duration_ns)
{
    engine_charge(MAX(duration_ns, 0));
}

static uint64_t sim_a5des_random(uint64_t bound)
{
    return bound < 2 ? 0 : engine_random(bound);
}

static void sim_a5des_place_threads(const char *host)
{
    this_thread()->placement = host ? engine_copy_text(host) : NULL;
}

static void sim_a5des_note_error(void)
{
    struct process *process = this_process();
    if (process->first_error)
        return;
    process->first_error = engine_allocate(sizeof *process->first_error);
    *process->first_error = (struct evidence){.role = "raised the error",
                                              .thread = engine_thread(),
                                              .step_index = engine_step_index(),
                                              .stack = stacks_get(stacks_capture())};
}

static void sim_a5des_fail(enum a5des_verdict verdict, int status, const char *message)
{
    enum verdict ours = verdict == A5DES_RUNTIME_ERROR  ? VERDICT_RUNTIME_ERROR
                        : verdict == A5DES_WRONG_RESULT ? VERDICT_WRONG_RESULT
                                                        : VERDICT_ASSERTION;
    if (ours == VERDICT_RUNTIME_ERROR && this_process()->first_error)
        engine_add_evidence(this_process()->first_error);
    engine_fail(ours, status, "%s", message ? message : "a5des_fail was called");
}

static const void *sim_a5des_input(const char *name, size_t *size)
{
    struct process *process = this_process();
    const struct guest_program *program = process->program;
    if (size)
        *size = 0;
    for (uint32_t i = 0; i < program->input_count; i++) {
        const struct guest_input *input = &program->inputs[i];
        if (strcmp(input->name, name) != 0)
            continue;
        if (!process->inputs)
            process->inputs = engine_allocate(program->input_count * sizeof *process->inputs);
        if (!process->inputs[i])
            process->inputs[i] = heap_copy(input->data, input->size);
        if (size)
            *size = input->size;
        return process->inputs[i];
    }
    return NULL;
}

static void sim_a5des_name_thread(const char *group, const char *name)
{
    engine_name_thread(engine_thread(), group, name);
}

static guest_word sim_a5des_time_reached(int64_t deadline_ns)
{
    return engine_test_deadline(deadline_ns);
}

static guest_word sim_a5des_has_host(const char *name_or_role)
{
    return engine_has_host(name_or_role);
}

const struct import a5des_imports[] = {
    IMPORT_VOID(a5des_compute),
    IMPORT_VOID(a5des_charge),
    IMPORT_AS("a5des_now", engine_clock, GATE_VALUE),
    IMPORT(a5des_time_reached),
    IMPORT_AS("a5des_timestamp", engine_now, GATE_VALUE),
    IMPORT(a5des_random),
    IMPORT(a5des_has_host),
    IMPORT_VOID(a5des_place_threads),
    IMPORT_AS("a5des_transfer", engine_transfer, GATE_VOID),
    IMPORT_AS("a5des_platform_ns", engine_guest_property, GATE_VALUE),
    IMPORT_AS("a5des_cache_attach", engine_cache_attach, GATE_VOID),
    IMPORT_AS("a5des_cache_invalidate", engine_cache_invalidate, GATE_VOID),
    IMPORT_AS("a5des_cache_write_back", engine_cache_write_back, GATE_VOID),
    IMPORT_VOID(a5des_fail),
    IMPORT_VOID(a5des_note_error),
    IMPORT(a5des_input),
    IMPORT_AS("a5des_artifact", engine_artifact, GATE_VOID),
    IMPORT_VOID(a5des_name_thread),
    IMPORT_AS("a5des_name_memory", engine_name_memory, GATE_VOID),
    IMPORT_AS("a5des_milestone", engine_milestone, GATE_VOID),
    IMPORT_AS("a5des_counter", engine_counter, GATE_VOID),
    IMPORT_AS("a5des_span_begin", engine_span_begin, GATE_VOID),
    IMPORT_AS("a5des_span_end", engine_span_end, GATE_VOID),
    IMPORT_AS("__a5des_unsupported", stop_unsupported, GATE_VOID),
    {0},
};
