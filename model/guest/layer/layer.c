/* Puts the parts of the guest layer together, for the engine and for the loader. */
#include "guest/hooks/tolerated.h"
#include "guest/layer/reach.h"
#include "guest/libc/processes/calls.h"
#include "guest/loader/image.h"
#include "guest/os/mappings.h"
#include "guest/os/signals/signals.h"

#define FAMILY(name) extern const struct import name##_imports[];
#include "guest/layer/families.h"
#undef FAMILY

const struct import *const import_families[] = {
#define FAMILY(name) name##_imports,
#include "guest/layer/families.h"
    NULL};

void import_call_unresolved(uint32_t index)
{
    enum { STATUS_NOT_FOUND = 127 };
    struct unresolved symbol = modules_unresolved(this_process()->modules, index);
    if (!symbol.missed_by)
        stop_unsupported(symbol.name);
    print_to_stderr("%s: symbol lookup error: %s: undefined symbol: %s\n",
                    this_process()->globals->program_name, symbol.missed_by, symbol.name);
    engine_process_exit(STATUS_NOT_FOUND);
}

static bool is_freed_code(uintptr_t address)
{
    uintptr_t variable = (address - SPACE_UNSUPPORTED) / UNSUPPORTED_VARIABLE_BYTES;
    if (variable < UNSUPPORTED_IMPORTS_MAX)
        engine_reach_limit(LIMIT_UNSUPPORTED_CALL, 1,
                           "unsupported variable: %s, of a library that a5des does not simulate",
                           modules_unresolved(this_process()->modules, (uint32_t)variable).name);
    return image_find_closed(address) != NULL;
}

static void explain_freed(uintptr_t address)
{
    const struct image *image = image_find_closed(address);
    if (image)
        engine_add_evidence(&image->closed);
    else
        heap_explain(address);
}

static int classify_fault(uintptr_t address, bool stack_overflowed)
{
    if (stack_overflowed && stack_limit_is_raised())
        stop_unsupported("a main stack of over 8 MiB, as RLIMIT_STACK allows");
    return mapping_classify_fault(address);
}

static void begin_run(void)
{
    processes_begin_run();
    tasks_begin_run();
    images_begin_run();
    files_begin_run(); /* before the heap, which must find its pages writable */
    heap_begin_run();
    scans_begin_run();
    tolerated_begin_run();
}

/* Not in begin_run, since only a run under way can be ended for lack of room. */
static void prepare_space(void)
{
    static bool is_ready;
    if (!is_ready) {
        pages_map(SPACE_CONSTANTS,
                  SPACE_TASK_WORDS - SPACE_CONSTANTS + ENGINE_PROCESSES_MAX * TASK_WORDS_BYTES);
        locale_fill_constants();
        is_ready = true;
    }
}

static void run_main(const void *program)
{
    prepare_space();
    process_run(program);
}

static void process_ended(uint32_t number)
{
    prepare_space();
    struct process *process = process_find(number);
    if (process) {
        robust_mutexes_abandon(process, NULL);
        descriptors_close_all(process);
        mappings_lift_protection(process);
        mappings_drop(process);
        if (process->modules)
            modules_release(process->modules);
    }
    task_process_ended(number);
}

static void visit_memory(void (*visit)(void *context, struct extent pages), void *context)
{
    const struct process *process = this_process();
    struct extent pages;
    for (uint32_t nth = 0; modules_private_range(process->modules, nth, &pages.begin, &pages.size);
         nth++)
        visit(context, pages);
    heap_visit_pages(process->heap, visit, context);
    heap_visit_pages(heap_of_shared_blocks(), visit, context);
}

static void protect_memory(uint32_t number, bool on)
{
    (on ? mappings_apply_protection : mappings_lift_protection)(process_find(number));
}

const struct guest_layer guest_layer = {
    .begin_run = begin_run,
    .main = run_main,
    .process_ended = process_ended,
    .explain_freed = explain_freed,
    .is_freed_code = is_freed_code,
    .find_block = heap_find_bounds,
    .tolerates_race = tolerates_race,
    .reach_of = reach_of_call,
    .visit_memory = visit_memory,
    .interrupted = signals_interrupted,
    .classify_fault = classify_fault,
    .catches_fault = signals_catches_fault,
    .faulted = signals_faulted,
    .expects_interrupt = signals_expects_interrupt,
    .awaits_handler = signals_awaits_handler,
    .returned_in_child = fork_returned_in_child,
    .protect_memory = protect_memory,
};
