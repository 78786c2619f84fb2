#include "engine/wait/pause.h"

#include "engine/base/time_math.h"
#include "engine/schedule/modules.h"
#include "engine/wait/spin.h"

#include <fnmatch.h>
#include <string.h>

struct pause {
    uint32_t arrivals;
    uint32_t passed_by; /* a thread that has taken a step at `until` */
    struct wait_list held;
};

struct pause *pauses_create(void)
{
    struct pause *pauses = engine_allocate(machine.pause_count * sizeof *pauses);
    for (uint32_t i = 0; i < machine.pause_count; i++)
        pauses[i].passed_by = NO_THREAD;
    return pauses;
}

static bool is_at(struct thread *thread, uintptr_t pc, const struct code_point *point)
{
    const struct module_info *module = module_table_find(thread->process->index, (uint32_t)pc - 1);
    if (!module)
        return false;
    uintptr_t offset = pc - 1 - module->base;
    for (uint32_t i = 0; i < point->range_count; i++)
        if (offset >= point->ranges[i].begin && offset < point->ranges[i].end)
            return !strcmp(module->path, point->image_path) &&
                   (!point->thread || !fnmatch(point->thread, thread_name(thread), 0));
    return false;
}

void pauses_before_step(struct thread *thread)
{
    for (uint32_t i = 0; i < machine.pause_count; i++) {
        const struct pause_spec *spec = &machine.spec->pauses[i];
        struct pause *pause = &thread->process->test_case->pauses[i];
        if (!is_at(thread, thread->step.pc, &spec->at) ||
            is_at(thread, thread->previous_pc, &spec->at))
            continue;
        pause->arrivals++;
        bool passed = pause->passed_by != NO_THREAD && pause->passed_by != thread->step.thread;
        if (passed || (spec->occurrence && pause->arrivals != spec->occurrence))
            continue;
        spin_progress(thread);
        int64_t end_ns = spec->duration_ns ? time_add(machine.now, spec->duration_ns) : TIME_NEVER;
        thread_suspend(thread, &(struct suspension){.state = THREAD_ASLEEP,
                                                    .what = "scripted pause",
                                                    .is_scripted = true,
                                                    .deadline_ns = end_ns,
                                                    .list = &pause->held,
                                                    .awaited = NO_THREAD});
    }
    thread->previous_pc = thread->step.pc;
}

static void release(struct pause *pause)
{
    while (pause->held.first)
        thread_resume(pause->held.first);
}

void pauses_after_step(struct thread *thread)
{
    for (uint32_t i = 0; i < machine.pause_count; i++) {
        struct pause *pause = &thread->process->test_case->pauses[i];
        if (is_at(thread, thread->step.pc, &machine.spec->pauses[i].until)) {
            pause->passed_by = thread->step.thread;
            release(pause);
        }
    }
}

bool pauses_give_up(struct test_case *test_case)
{
    for (uint32_t i = 0; i < machine.pause_count; i++) {
        if (test_case->pauses[i].held.first) {
            release(&test_case->pauses[i]);
            return true;
        }
    }
    return false;
}
