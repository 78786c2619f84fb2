/* What a guest tells ThreadSanitizer. Guests see __SANITIZE_THREAD__, so libraries call these. */
#include "guest/hooks/tolerated.h"
#include "guest/libc/calls.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void happens_before(const char *file, int line, const void *object)
{
    engine_release(object);
}

static void happens_after(const char *file, int line, const void *object)
{
    engine_acquire(object);
}

static void benign_race_sized(const char *file, int line, const void *address, size_t size)
{
    tolerate_memory(address, size);
}

static void benign_race(const char *file, int line, const void *address)
{
    tolerate_memory(address, 1);
}

/* Callers only pass it back, but some check that it is not null. */
static const void *fiber_handle(void)
{
    return this_process()->globals;
}

#define IGNORED_HOOK(name) IMPORT_AS(#name, import_succeed, GATE_VOID),

const struct import annotation_imports[] = {
    IMPORT_AS("__tsan_acquire", engine_acquire, GATE_VOID),
    IMPORT_AS("__tsan_release", engine_release, GATE_VOID),
    IMPORT_AS("AnnotateHappensBefore", happens_before, GATE_VOID),
    IMPORT_AS("AnnotateHappensAfter", happens_after, GATE_VOID),
    IMPORT_AS("AnnotateBenignRaceSized", benign_race_sized, GATE_VOID),
    IMPORT_AS("AnnotateBenignRace", benign_race, GATE_VOID),
    IMPORT_AS("AnnotateIgnoreReadsBegin AnnotateIgnoreWritesBegin __tsan_ignore_thread_begin",
              tolerate_begin, GATE_VOID),
    IMPORT_AS("AnnotateIgnoreReadsEnd AnnotateIgnoreWritesEnd __tsan_ignore_thread_end",
              tolerate_end, GATE_VOID),
    IMPORT_AS("__tsan_create_fiber __tsan_get_current_fiber", fiber_handle, GATE_VALUE),
#include "guest/hooks/ignored_hooks.h"
    {0},
};
