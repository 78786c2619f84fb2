/* The copy lies at one fixed address in both processes, so its pointers hold as they are. */
#include "engine/snapshot/result_copy.h"

#include "engine/base/space.h"

#include <string.h>

#define COPY_BEGIN ((uintptr_t)0x500000000000)
enum { MAPPING_STEP_BYTES = 1 << 20, ALIGNMENT = 8 };

_Static_assert(sizeof(struct run_result) == 1304 && sizeof(struct wait_site) == 224 &&
                   sizeof(struct evidence) == 248 && sizeof(struct expired_wait) == 320 &&
                   sizeof(struct thread_info) == 416 && sizeof(struct process_info) == 304 &&
                   sizeof(struct module_info) == 48 && sizeof(struct case_info) == 32 &&
                   sizeof(struct memory_name) == 32 && sizeof(struct milestone) == 24 &&
                   sizeof(struct artifact) == 32 && sizeof(struct input_file) == 16,
               "a result has a new field: copy what it points to in this file, and mend the size");

static size_t used_bytes, mapped_bytes;

static void map_used_bytes(void)
{
    if (used_bytes <= mapped_bytes)
        return;
    size_t more = (used_bytes - mapped_bytes) / MAPPING_STEP_BYTES + 1;
    space_map(COPY_BEGIN + mapped_bytes, more * MAPPING_STEP_BYTES);
    mapped_bytes += more * MAPPING_STEP_BYTES;
}

static void *copy(const void *bytes, size_t size)
{
    void *place = (void *)(COPY_BEGIN + used_bytes);
    used_bytes += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    map_used_bytes();
    return size ? memcpy(place, bytes, size) : place;
}

static void copy_text(const char **text)
{
    if (*text)
        *text = copy(*text, strlen(*text) + 1);
}

/* Copies an array, and then goes through the items of the copy. */
#define COPY_EACH(type, item, items, count)                                                        \
    for (__typeof__(type) *item = copy(items, (count) * sizeof(type)), *const end =                \
                                                                           ((items) = item,        \
                                                                           item + (count));        \
         item < end; item++)

static void copy_failure(struct run_result *result)
{
    copy_text(&result->message);
    for (uint32_t i = 0; i < result->evidence_count; i++)
        copy_text(&result->evidence[i].role);
    COPY_EACH (struct expired_wait, wait, result->expired_waits, result->expired_wait_count)
        copy_text(&wait->wait.what);
    COPY_EACH (struct race, race, result->races, result->race_count) {
        copy_text(&race->accesses[0].role);
        copy_text(&race->accesses[1].role);
    }
}

static void copy_machine(struct run_result *result)
{
    COPY_EACH (struct thread_info, thread, result->threads, result->thread_count) {
        copy_text(&thread->name);
        copy_text(&thread->group);
        copy_text(&thread->wait.what);
    }
    COPY_EACH (struct wait_site, site, result->wait_sites, result->wait_site_count)
        copy_text(&site->what);
    result->timed_waits =
        copy(result->timed_waits, result->timed_wait_count * sizeof *result->timed_waits);
    result->cpus = copy(result->cpus, result->cpu_count * sizeof *result->cpus);
    COPY_EACH (struct process_info, process, result->processes, result->process_count) {
        copy_text(&process->name);
        copy_text(&process->image_path);
        copy_text(&process->message);
    }
    COPY_EACH (struct module_info, module, result->modules, result->module_count) {
        copy_text(&module->name);
        copy_text(&module->path);
    }
    COPY_EACH (struct case_info, test_case, result->cases, result->case_count)
        copy_text(&test_case->name);
}

static void copy_notes(struct run_result *result)
{
    result->output = copy(result->output, result->output_size + 1);
    COPY_EACH (struct memory_name, name, result->memory_names, result->memory_name_count) {
        copy_text(&name->name);
        copy_text(&name->type);
    }
    COPY_EACH (struct milestone, milestone, result->milestones, result->milestone_count)
        copy_text(&milestone->name);
    COPY_EACH (struct artifact, artifact, result->artifacts, result->artifact_count) {
        copy_text(&artifact->name);
        artifact->data = copy(artifact->data, artifact->size);
    }
    COPY_EACH (const struct input_file *, link, result->input_files, result->input_file_count) {
        struct input_file *file = copy(*link, sizeof *file);
        copy_text(&file->path);
        copy_text(&file->hash);
        *link = file;
    }
}

void result_send(const struct run_result *result, FILE *stream)
{
    /* One that was received is a copy already. */
    if ((uintptr_t)result != COPY_BEGIN) {
        used_bytes = 0;
        struct run_result *sent = copy(result, sizeof *result);
        copy_failure(sent);
        copy_machine(sent);
        copy_notes(sent);
    }
    if (fwrite(&used_bytes, sizeof used_bytes, 1, stream))
        (void)fwrite((const void *)COPY_BEGIN, 1, used_bytes, stream);
}

struct run_result *result_receive(FILE *stream)
{
    if (!fread(&used_bytes, sizeof used_bytes, 1, stream))
        return NULL;
    map_used_bytes();
    struct run_result *result = (struct run_result *)COPY_BEGIN;
    return fread(result, used_bytes, 1, stream) ? result : NULL;
}
