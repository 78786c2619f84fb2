/* mmap, and the named shared memory and semaphores of a case. An object has one address in all
 * processes, since the engine knows a location by its address. */
#include "guest/libc/calls.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { FIRST_DESCRIPTOR = STANDARD_STREAMS };

struct shared_object {
    struct shared_object *next;
    const char *name;
    uint32_t case_number;
    bool is_semaphore;
    size_t size;
    /* Made by the first mmap, and never moved. */
    char *memory;
    size_t mapped_size;
};

struct open_object {
    struct open_object *next;
    int descriptor;
    struct shared_object *object; /* NULL once closed */
};

static struct shared_object *named_objects;

void mappings_begin_run(void)
{
    named_objects = NULL;
}

/* Names and sizes are shared state, so using them is a step, and orders as the kernel's locks do.
 * The guest sees them change by polling. */
static void enter_namespace(enum step_kind kind)
{
    const void *object = case_object(engine_case());
    engine_step(kind, object);
    engine_acquire(object);
}

static void namespace_changed(void)
{
    const void *object = case_object(engine_case());
    engine_release(object);
    engine_wake(object, 0);
}

static struct shared_object **find_named(const char *name, bool is_semaphore)
{
    struct shared_object **link = &named_objects;
    name += strspn(name, "/");
    while (*link && ((*link)->case_number != engine_case() ||
                     (*link)->is_semaphore != is_semaphore || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    return link;
}

static struct shared_object *open_named(const char *name, int flags, bool is_semaphore)
{
    enter_namespace(STEP_WAIT);
    struct shared_object **link = find_named(name, is_semaphore);
    if (*link ? (flags & O_CREAT) && (flags & O_EXCL) : !(flags & O_CREAT)) {
        fail_with(*link ? EEXIST : ENOENT);
        return NULL;
    }
    engine_progress();
    if (!*link) {
        *link = engine_allocate(sizeof **link);
        (*link)->name = engine_copy_text(name + strspn(name, "/"));
        (*link)->case_number = engine_case();
        (*link)->is_semaphore = is_semaphore;
        namespace_changed();
    }
    return *link;
}

static int unlink_named(const char *name, bool is_semaphore)
{
    enter_namespace(STEP_SIGNAL);
    struct shared_object **link = find_named(name, is_semaphore);
    if (!*link)
        return fail_with(ENOENT);
    *link = (*link)->next;
    namespace_changed();
    return 0;
}

static int add_descriptor(struct shared_object *object)
{
    struct open_object **link = &this_process()->open_objects;
    int descriptor = FIRST_DESCRIPTOR;
    for (; *link && (*link)->object; link = &(*link)->next)
        descriptor++;
    if (!*link)
        *link = engine_allocate(sizeof **link);
    (*link)->descriptor = descriptor;
    (*link)->object = object;
    return descriptor;
}

static struct open_object *find_open(int descriptor)
{
    struct open_object *open = this_process()->open_objects;
    while (open && (open->descriptor != descriptor || !open->object))
        open = open->next;
    return open;
}

bool mapping_close(int descriptor)
{
    struct open_object *open = find_open(descriptor);
    if (open)
        open->object = NULL;
    return open != NULL;
}

static int sim_shm_open(const char *name, int flags)
{
    struct shared_object *object = open_named(name, flags, false);
    return object ? add_descriptor(object) : -1;
}

static int sim_shm_unlink(const char *name)
{
    return unlink_named(name, false);
}

static int sim_memfd_create(void)
{
    return add_descriptor(engine_allocate(sizeof(struct shared_object)));
}

static int sim_ftruncate(int descriptor, off_t size)
{
    enter_namespace(STEP_SIGNAL);
    const struct open_object *open = find_open(descriptor);
    if (!open || size < 0 || (size_t)size > HEAP_BLOCK_BYTES_MAX)
        return fail_with(open ? EINVAL : EBADF);
    open->object->size = (size_t)size;
    namespace_changed();
    return 0;
}

static int sim_fstat(int descriptor, struct stat *status)
{
    enter_namespace(STEP_WAIT);
    const struct open_object *open = find_open(descriptor);
    if (open)
        *status = (struct stat){.st_mode = S_IFREG | 0600, .st_size = (off_t)open->object->size};
    else if (descriptor >= 0 && descriptor < STANDARD_STREAMS)
        *status = (struct stat){.st_mode = S_IFIFO | 0600};
    else
        return fail_with(EBADF);
    return 0;
}

static void *map_failed(int error)
{
    fail_with(error);
    return MAP_FAILED;
}

static void *map_object(struct shared_object *object, size_t offset, size_t size)
{
    if (!object->memory) {
        object->mapped_size = round_up(MAX(object->size, offset + size), PAGE_BYTES);
        object->memory = heap_allocate(object->mapped_size, PAGE_BYTES, BLOCK_SHARED, true);
    }
    if (!object->memory)
        return map_failed(ENOMEM);
    if (offset + size > object->mapped_size)
        stop_unsupported("mmap of shared memory that has grown since it was first mapped");
    return object->memory + offset;
}

/* Allocators reserve a range and then map parts of it afresh. */
static void *map_again(void *address, size_t size)
{
    struct block_info block;
    if (!heap_find((uintptr_t)address, &block) || block.state != BLOCK_MAPPING ||
        (uintptr_t)address + size > block.begin + block.size)
        stop_unsupported("mmap at a fixed address outside the guest's own mappings");
    engine_memory_renew(address, size);
    pages_zero((uintptr_t)address, size);
    return address;
}

static void *sim_mmap(void *address, size_t size, int protection, int flags, int descriptor,
                      off_t offset)
{
    bool fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    if (size == 0 || offset < 0 || (size_t)offset % PAGE_BYTES != 0)
        return map_failed(EINVAL);
    if (size > HEAP_BLOCK_BYTES_MAX)
        return map_failed(ENOMEM);
    if (protection & PROT_EXEC)
        stop_unsupported("mmap of executable memory");
    size = round_up(size, PAGE_BYTES);
    if (flags & MAP_ANONYMOUS)
        return fixed ? map_again(address, size)
                     : heap_allocate(size, PAGE_BYTES, BLOCK_MAPPING, true);
    const struct open_object *open = find_open(descriptor);
    if (!open)
        return map_failed(EBADF);
    if (fixed || !(flags & MAP_SHARED))
        stop_unsupported("mmap of shared memory as private or at a fixed address");
    return map_object(open->object, (size_t)offset, size);
}

/* Only a whole private mapping goes away. Others may still use a shared one at the same address. */
static int sim_munmap(void *address, size_t size)
{
    struct block_info block;
    if ((uintptr_t)address % PAGE_BYTES != 0 || size == 0)
        return fail_with(EINVAL);
    if (heap_find((uintptr_t)address, &block) && block.state == BLOCK_MAPPING &&
        block.begin == (uintptr_t)address && round_up(size, PAGE_BYTES) >= block.size)
        heap_free(block.begin);
    return 0;
}

static int sim_madvise(void *address, size_t size, int advice)
{
    struct block_info block;
    if (advice == MADV_DONTNEED && heap_find((uintptr_t)address, &block) &&
        block.state == BLOCK_MAPPING)
        map_again(address, round_up(size, PAGE_BYTES));
    return 0;
}

static void *sim_sem_open(const char *name, int flags, unsigned mode, unsigned value)
{
    (void)mode;
    struct shared_object *object = open_named(name, flags, true);
    if (object && !object->memory) {
        object->memory = heap_allocate(PAGE_BYTES, PAGE_BYTES, BLOCK_SHARED, true);
        sim_sem_init((struct semaphore *)object->memory, 1, value);
    }
    return object ? object->memory : NULL;
}

static int sim_sem_unlink(const char *name)
{
    return unlink_named(name, true);
}

const struct import mapping_imports[] = {
    IMPORT(shm_open),
    IMPORT(shm_unlink),
    IMPORT(memfd_create),
    IMPORT_AS("ftruncate ftruncate64", sim_ftruncate, GATE_VALUE),
    IMPORT_AS("fstat fstat64", sim_fstat, GATE_VALUE),
    IMPORT_AS("mmap mmap64", sim_mmap, GATE_VALUE),
    IMPORT(munmap),
    IMPORT(madvise),
    IMPORT(sem_open),
    IMPORT(sem_unlink),
    IMPORT_SUCCEEDING("sem_close mprotect msync mlock munlock mlockall munlockall posix_madvise"),
    {0},
};
