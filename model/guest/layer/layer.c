/* Puts the parts of the guest layer together, for the engine and for the loader. */
#include "guest/hooks/tolerated.h"
#include "guest/libc/calls.h"
#include "guest/loader/image.h"

#define FAMILY(name) extern const struct import name##_imports[];
#include "guest/layer/families.h"
#undef FAMILY

const struct import *const import_families[] = {
#define FAMILY(name) name##_imports,
#include "guest/layer/families.h"
    NULL};

const char *import_unsupported_name(uint32_t index)
{
    GPtrArray *names = this_process()->guest->unsupported;
    return index < names->len ? names->pdata[index] : "a function of another process";
}

static void begin_run(void)
{
    processes_begin_run();
    image_begin_run();
    heap_begin_run();
    mappings_begin_run();
    tolerated_begin_run();
}

/* Not in begin_run, since only a run under way can be ended for lack of room. */
static void prepare_space(void)
{
    static bool is_ready;
    if (!is_ready) {
        pages_map(SPACE_CONSTANTS,
                  SPACE_ENDED_FLAGS - SPACE_CONSTANTS + ENGINE_PROCESSES_MAX * sizeof(uint64_t));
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
    process_mark_ended(number);
    if (process_find(number))
        robust_mutexes_abandon(process_find(number), NULL);
}

const struct guest_layer guest_layer = {begin_run,    run_main,         process_ended,
                                        heap_explain, heap_find_bounds, tolerates_race};
