#include "engine/run/notes.h"

#include "engine/base/buffer.h"
#include "engine/base/hash.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/observe.h"
#include "engine/wait/spin.h"

static struct buffer output;

static struct {
    VECTOR(struct memory_name) memory_names;
    VECTOR(struct milestone) milestones;
    VECTOR(const struct input_file *) input_files;
} notes;

void notes_reset(void)
{
    notes = (__typeof__(notes)){0};
    output.size = 0;
}

void notes_fill_result(struct run_result *result)
{
    if (output.bytes)
        output.bytes[output.size] = '\0';
    result->output = output.bytes ? output.bytes : "";
    result->output_size = output.size;
    result->memory_names = notes.memory_names.items;
    result->memory_name_count = notes.memory_names.count;
    result->milestones = notes.milestones.items;
    result->milestone_count = notes.milestones.count;
    result->input_files = notes.input_files.items;
    result->input_file_count = notes.input_files.count;
}

void engine_note_input(const struct input_file *file)
{
    *VECTOR_PUSH(notes.input_files) = file;
}

void engine_output(int descriptor, const char *text, size_t size)
{
    if (size > ENGINE_OUTPUT_BYTES_MAX - output.size)
        engine_fail(VERDICT_LIMIT, 1, "more than %d MiB of output", ENGINE_OUTPUT_BYTES_MAX >> 20);
    spin_progress(machine.current);
    buffer_append(&output, text, size);
    /* The text stays out of the digest: it holds paths, which differ from build to build. */
    observe_event((struct trace_event){
        .kind = TRACE_OUTPUT, .text = text, .value = size, .other = (uint32_t)descriptor});
    if (machine.spec->fail_at_output && output.size >= machine.spec->fail_at_output)
        engine_fail(VERDICT_EXIT_STATUS, 1, "%s", machine.spec->failure_message);
}

void engine_name_thread(uint32_t id, const char *group, const char *name)
{
    struct thread *thread = machine_thread(id);
    if (group)
        thread->group = engine_copy_text(group);
    if (name) {
        thread->name = engine_copy_text(name);
        dispatch_rename(thread);
    }
}

void engine_name_memory(const void *address, size_t size, const char *name, const char *type)
{
    struct memory_name named = {(uintptr_t)address, size, engine_copy_text(name),
                                engine_copy_text(type)};
    *VECTOR_PUSH(notes.memory_names) = named;
}

void engine_milestone(const char *name)
{
    struct milestone milestone = {engine_copy_text(name), engine_process(), machine.now};
    *VECTOR_PUSH(notes.milestones) = milestone;
}

void engine_counter(const char *name, uint64_t value, uint64_t capacity)
{
    if (machine.observer)
        observe_event((struct trace_event){
            .kind = TRACE_COUNTER, .text = name, .value = value, .capacity = capacity});
}

void engine_span_begin(const char *name, uint64_t id)
{
    if (machine.observer)
        observe_event((struct trace_event){.kind = TRACE_SPAN_BEGIN, .text = name, .value = id});
}

void engine_span_end(void)
{
    if (machine.observer)
        observe_event((struct trace_event){.kind = TRACE_SPAN_END});
}
