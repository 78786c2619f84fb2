/* Descriptions, and each process's table of descriptors. */
#include "guest/os/descriptors/description.h"

#include "guest/os/descriptors/readiness.h"
#include "guest/os/files/devices.h"
#include "guest/os/files/host.h"
#include "guest/os/files/locks.h"
#include "guest/os/files/storage.h"
#include "guest/os/mappings.h"
#include "guest/os/process.h"

#include <string.h>
#include <unistd.h>

enum { FIRST_SLOTS = 16, DEFAULT_UMASK = 022 };
/* What open heeds, and then forgets. */
#define OPENING_FLAGS (O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC | O_CLOEXEC)

struct hold {
    struct hold *next;
    struct description *description; /* NULL for a hold that can be used again */
    uint32_t thread;
};

void files_begin_run(void)
{
    file_systems_begin_run();
    storage_begin_run();
    host_begin_run();
    mappings_begin_run();
}

void *description_new(size_t size, const struct description_ops *ops, struct inode *inode,
                      int flags)
{
    struct description *description = engine_allocate(size);
    description->ops = ops;
    description->inode = inode ? inode : inode_new(S_IRUSR | S_IWUSR);
    description->flags = flags & ~OPENING_FLAGS;
    description->references = 1;
    return description;
}

void description_release(struct description *description)
{
    if (--description->references > 0)
        return;
    locks_drop(description->inode, description);
    if (description->ops->close)
        description->ops->close(description);
}

static struct slot *slot_made(struct process_files *files, int descriptor)
{
    if (descriptor >= files->slot_count) {
        int count = CLAMP(2 * descriptor, FIRST_SLOTS, DESCRIPTORS_MAX);
        struct slot *slots = engine_allocate((size_t)count * sizeof *slots);
        for (int i = 0; i < files->slot_count; i++)
            slots[i] = files->slots[i];
        files->slots = slots;
        files->slot_count = count;
    }
    return &files->slots[descriptor];
}

static struct process_files *files_of(struct process *process)
{
    if (process->files)
        return process->files;
    struct process_files *files = process->files = engine_allocate(sizeof *files);
    files->system = file_system();
    files->umask = DEFAULT_UMASK;
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++) {
        struct description *description = standard_description(i, process->program->input_path);
        slot_made(files, i)->description = description;
    }
    return files;
}

struct process_files *process_files(void)
{
    return files_of(this_process());
}

struct description *descriptor_find(int descriptor)
{
    const struct process_files *files = process_files();
    return descriptor >= 0 && descriptor < files->slot_count ? files->slots[descriptor].description
                                                             : NULL;
}

int descriptor_console(int descriptor)
{
    if (!this_process()->files)
        return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO ? descriptor : 0;
    const struct description *description = descriptor_find(descriptor);
    return description ? console_number(description) : 0;
}

int descriptors_limit(void)
{
    const struct rlimit *limits = this_process()->settings.limits;
    return limits ? (int)limits[RLIMIT_NOFILE].rlim_cur : DESCRIPTORS_USUAL;
}

int descriptors_free_count(void)
{
    const struct process_files *files = process_files();
    int limit = descriptors_limit(), count = limit;
    for (int i = 0; i < MIN(files->slot_count, limit); i++)
        count -= files->slots[i].description != NULL;
    return count;
}

static void fill_slot(int descriptor, struct description *description, int flags)
{
    struct process_files *files = process_files();
    *slot_made(files, descriptor) = (struct slot){description, flags & O_CLOEXEC};
    struct inode *inode = description->inode;
    if (!inode->name) {
        g_autofree char *name = g_strdup_printf("%s %d", description->ops->kind, descriptor);
        inode->name = engine_copy_text(name);
    }
    readiness_changed(files->system);
}

int descriptor_add(struct description *description, int lowest, int flags)
{
    int descriptor = lowest;
    while (descriptor_find(descriptor))
        descriptor++;
    if (descriptor >= descriptors_limit()) {
        description_release(description);
        return -EMFILE;
    }
    fill_slot(descriptor, description, flags);
    return descriptor;
}

void descriptors_look(void)
{
    engine_step(STEP_WAIT, process_files()->system->activity);
}

struct description *descriptor_look_at_any(int descriptor)
{
    struct description *description = NULL;
    do {
        description = descriptor_find(descriptor);
        engine_step(STEP_WAIT, description ? inode_object(description->inode)
                                           : process_files()->system->activity);
    } while (description != descriptor_find(descriptor));
    return description;
}

struct description *descriptor_look(int descriptor)
{
    struct description *description = descriptor_look_at_any(descriptor);
    return description && !(description->flags & O_PATH) ? description : NULL;
}

static void empty_slot(struct process_files *files, struct slot *slot)
{
    struct description *description = slot->description;
    slot->description = NULL;
    /* Record locks go with any descriptor of their file. */
    locks_drop(description->inode, files);
    /* A loop that polls the descriptor sees it go. A blocked call does not. */
    engine_wake(inode_object(description->inode), 0);
    description_release(description);
}

int descriptor_close(int descriptor)
{
    if (!descriptor_look_at_any(descriptor))
        return -EBADF;
    struct process_files *files = process_files();
    empty_slot(files, &files->slots[descriptor]);
    engine_wake(files->system->activity, 0);
    return 0;
}

int descriptor_duplicate(int descriptor, int lowest, int flags)
{
    struct description *description = descriptor_look_at_any(descriptor);
    if (!description)
        return -EBADF;
    if (lowest < 0 || lowest >= descriptors_limit())
        return -EINVAL;
    description->references++;
    return descriptor_add(description, lowest, flags);
}

int descriptor_duplicate_to(int from, int to, int flags)
{
    struct description *description = descriptor_look_at_any(from);
    if (!description || to < 0 || (to != from && to >= descriptors_limit()))
        return -EBADF;
    if (from == to)
        return to;
    struct process_files *files = process_files();
    description->references++;
    if (descriptor_find(to))
        empty_slot(files, &files->slots[to]);
    fill_slot(to, description, flags);
    return to;
}

int descriptor_move(int from, int to)
{
    int result = descriptor_duplicate_to(from, to, 0);
    if (result >= 0)
        process_files()->slots[to].closes_on_exec = false;
    return result;
}

struct hold *description_hold(struct description *description)
{
    struct hold **link = &process_files()->holds;
    while (*link && (*link)->description)
        link = &(*link)->next;
    if (!*link)
        *link = engine_allocate(sizeof **link);
    (*link)->description = description;
    (*link)->thread = engine_thread();
    description->references++;
    return *link;
}

void description_let_go(struct hold *hold)
{
    if (hold && hold->description)
        description_release(g_steal_pointer(&hold->description));
}

static void leave_calls(struct process_files *files, uint32_t thread)
{
    for (struct hold *hold = files->holds; hold; hold = hold->next)
        if (thread == NO_THREAD || hold->thread == thread)
            description_let_go(hold);
    lock_waits_drop(files, thread);
    pollers_drop(files, thread);
}

void descriptors_leave_call(void)
{
    if (this_process()->files)
        leave_calls(this_process()->files, engine_thread());
}

void descriptors_inherit(struct process *child, struct process *parent)
{
    if (!parent->files && !parent->program->input_path)
        return;
    const struct process_files *from = files_of(parent);
    struct process_files *files = child->files = engine_allocate(sizeof *files);
    *files = (struct process_files){
        .system = from->system, .folder = from->folder, .umask = from->umask};
    for (int i = 0; i < from->slot_count; i++) {
        if (from->slots[i].description) {
            *slot_made(files, i) = from->slots[i];
            from->slots[i].description->references++;
        }
    }
}

static void close_many(struct process_files *files, bool all)
{
    leave_calls(files, NO_THREAD);
    for (int i = 0; i < files->slot_count; i++)
        if (files->slots[i].description && (all || files->slots[i].closes_on_exec))
            empty_slot(files, &files->slots[i]);
}

void descriptors_close_on_exec(struct process *process)
{
    /* The next program knows nothing of the file that is this one's standard input. */
    if (process->files || process->program->input_path)
        close_many(files_of(process), false);
}

void descriptors_close_all(struct process *process)
{
    if (process->files)
        close_many(process->files, true);
}
