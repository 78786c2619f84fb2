/* A call that is not listed here counts as a change to one state that all such calls share. */
#include "guest/layer/reach.h"

#include "guest/loader/imports.h"

#include <glib.h>

#define FAMILY(name) extern const struct import name##_imports[];
#include "guest/layer/families.h"
#undef FAMILY

/* Their state is their thread's own, or lies in objects that their steps name. */
static const struct import *const telling_families[] = {a5des_imports,
                                                        annotation_imports,
                                                        atomic_imports,
                                                        attribute_imports,
                                                        c11_imports,
                                                        clock_imports,
                                                        hook_imports,
                                                        instruction_imports,
                                                        jump_imports,
                                                        language_imports,
                                                        lock_imports,
                                                        malloc_imports,
                                                        number_imports,
                                                        pure_imports,
                                                        rwlock_imports,
                                                        signal_set_imports,
                                                        sleep_imports,
                                                        string_imports,
                                                        thread_imports,
                                                        thread_attribute_imports,
                                                        wait_imports,
                                                        thread_local_imports,
                                                        NULL};
static const char *const telling_calls[] = {"sched_yield", "pthread_yield",   "thrd_yield",
                                            "rand_r",      "_dl_find_object", "__libc_start_main",
                                            NULL};
/* The exceptions in those families. */
static const char *const sharing_calls[] = {"strtok",
                                            "strerror",
                                            "gmtime",
                                            "localtime",
                                            "asctime",
                                            "ctime",
                                            "pthread_setname_np",
                                            "pthread_getname_np",
                                            "pthread_key_create",
                                            "__pthread_key_create",
                                            "pthread_key_delete",
                                            "tss_create",
                                            "tss_delete",
                                            "pthread_mutex_setprioceiling",
                                            "pthread_mutex_getprioceiling",
                                            "pthread_getattr_np",
                                            "pthread_setattr_default_np",
                                            "pthread_getattr_default_np",
                                            NULL};

/* They change or look at other threads, or at what any access would find. */
static const struct import *const far_families[] = {
    child_imports,  exec_imports,  fork_imports,  library_imports,  mapping_imports,
    signal_imports, spawn_imports, timer_imports, cpu_time_imports, NULL};
static const char *const far_calls[] = {"pthread_cancel", "pthread_kill", "kill", "tgkill", NULL};

static bool is_of_any(const char *name, const struct import *const *families)
{
    while (*families && !import_is_of(name, *families))
        families++;
    return *families != NULL;
}

static enum call_reach look_up(const char *name)
{
    if (!name || g_strv_contains(far_calls, name))
        return CALL_REACHES_EVERYTHING;
    if (g_strv_contains(sharing_calls, name))
        return CALL_REACHES_SYSTEM;
    if (g_strv_contains(telling_calls, name) || is_of_any(name, telling_families))
        return CALL_REACHES_NOTHING;
    return is_of_any(name, far_families) ? CALL_REACHES_EVERYTHING : CALL_REACHES_SYSTEM;
}

enum call_reach reach_of_call(uint32_t slot)
{
    static uint8_t known[ENGINE_GATES_MAX]; /* one more than the reach */
    if (!known[slot])
        known[slot] = (uint8_t)(1 + look_up(import_name(slot)));
    return (enum call_reach)(known[slot] - 1);
}
