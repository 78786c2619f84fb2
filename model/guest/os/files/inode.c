#include "guest/os/files/inode.h"

#include "guest/os/descriptors/readiness.h"
#include "guest/os/process.h"

#include <poll.h>

/* Objects are mapped, since a report may look at what they hold. */
#define OBJECTS_STEP_BYTES (64 * KIB)

static struct file_system *systems;
static uintptr_t objects_end, objects_mapped_end = SPACE_KERNEL_OBJECTS;

void file_systems_begin_run(void)
{
    systems = NULL;
    objects_end = SPACE_KERNEL_OBJECTS;
}

const void *kernel_object_new(const char *name)
{
    if (objects_end == SPACE_KERNEL_OBJECTS + KERNEL_OBJECTS_BYTES)
        engine_fail(VERDICT_LIMIT, 1, "more than %zu files, pipes and sockets in one run",
                    KERNEL_OBJECTS_BYTES / sizeof(uint64_t));
    if (objects_end == objects_mapped_end) {
        pages_map(objects_mapped_end, OBJECTS_STEP_BYTES);
        objects_mapped_end += OBJECTS_STEP_BYTES;
    }
    const void *object = (const void *)objects_end;
    objects_end += sizeof(uint64_t);
    engine_name_memory(object, sizeof(uint64_t), name, NULL);
    return object;
}

struct file_system *file_system(void)
{
    uint32_t case_number = engine_case();
    for (struct file_system *system = systems; system; system = system->next)
        if (system->case_number == case_number)
            return system;
    struct file_system *system = engine_allocate(sizeof *system);
    system->next = systems;
    system->case_number = case_number;
    system->names = kernel_object_new("the names of files");
    system->activity = kernel_object_new("its descriptors");
    return systems = system;
}

struct inode *inode_new(mode_t mode)
{
    struct inode *inode = engine_allocate(sizeof *inode);
    inode->system = file_system();
    inode->number = ++inode->system->inodes_made + 1; /* the root's is 2, as on a disk */
    inode->mode = mode;
    inode->accessed_ns = inode->modified_ns = inode->changed_ns = engine_now();
    return inode;
}

const void *inode_object(struct inode *inode)
{
    if (!inode->object)
        inode->object = kernel_object_new(inode_path(inode));
    return inode->object;
}

void inode_look(struct inode *inode)
{
    engine_step(STEP_WAIT, inode_object(inode));
    engine_acquire(inode->object);
}

void inode_changed(struct inode *inode, unsigned events)
{
    struct file_system *system = inode->system;
    system->changes++;
    if (events & (POLLIN | POLLHUP))
        inode->input_at = system->changes;
    if (events & (POLLOUT | POLLHUP))
        inode->output_at = system->changes;
    engine_wake(inode_object(inode), UINT32_MAX);
    readiness_changed(system);
}

void inode_publish(struct inode *inode, unsigned events)
{
    engine_release(inode_object(inode));
    inode_changed(inode, events);
}

void inode_touch(struct inode *inode)
{
    inode->modified_ns = inode->changed_ns = engine_now();
}

bool inode_allows(const struct inode *inode, int access)
{
    mode_t allowed = inode->belongs_to_root ? inode->mode & S_IRWXO : (inode->mode & S_IRWXU) >> 6;
    return ((mode_t)access & ~allowed) == 0;
}

const char *inode_path(const struct inode *inode)
{
    if (!inode->parent)
        return inode->name ? inode->name : "";
    if (inode->parent == inode)
        return "/";
    g_autoptr(GString) path = g_string_new("");
    for (; inode->parent != inode; inode = inode->parent)
        g_string_prepend_c(g_string_prepend(path, inode->name), '/');
    return engine_copy_text(path->str);
}
