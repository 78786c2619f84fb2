/* Thread-local storage, errno, and POSIX keys. */
#include "guest/libc/threads/thread_locals.h"

#include "guest/libc/calls.h"
#include "guest/loader/module.h"

#include <limits.h>

/* A key's number is never used again, so a deleted key's values need no clearing. */
struct key {
    struct key *next;
    pthread_key_t number;
    uintptr_t destructor;
};

struct key_value {
    struct key_value *next;
    pthread_key_t number;
    const void *value;
};

/* A thread's blocks, newest first. A fork shares the list, so only stale entries are unlinked. */
struct thread_locals {
    struct thread_locals *next;
    uintptr_t key; /* a module's base, or an enum scratch */
    const struct image *image;
    uint64_t serial; /* of the image: another file's copy may come to lie there */
    char *block;     /* NULL for an entry that keeps a library open */
};

struct thread_local_index {
    uintptr_t module, offset;
};

static bool is_stale(const struct thread_locals *entry)
{
    return entry->image && entry->image->serial != entry->serial;
}

static char *find_block(uintptr_t key)
{
    for (struct thread_locals **link = &this_thread()->thread_locals; *link;) {
        if (is_stale(*link))
            *link = (*link)->next;
        else if ((*link)->key == key && (*link)->block)
            return (*link)->block;
        else
            link = &(*link)->next;
    }
    return NULL;
}

static void add_entry(uintptr_t key, const struct image *image, char *block)
{
    struct thread *thread = this_thread();
    struct thread_locals *entry = engine_allocate(sizeof *entry);
    *entry =
        (struct thread_locals){thread->thread_locals, key, image, image ? image->serial : 0, block};
    thread->thread_locals = entry;
}

char *thread_locals_of(uintptr_t base)
{
    char *block = find_block(base);
    if (block)
        return block;
    const struct module *module = module_at(this_process()->modules, base);
    if (!module)
        stop_unsupported("a thread-local of a library that is not loaded");
    const Elf64_Phdr *segment = &module->guest->thread_locals;
    block = thread_block_allocate(segment->p_memsz, MAX(segment->p_align, HEAP_ALIGNMENT));
    memcpy(block, (char *)base + segment->p_vaddr, segment->p_filesz);
    add_entry(base, module->image, block);
    return block;
}

void *thread_scratch(enum scratch which, size_t size)
{
    char *block = find_block(which);
    if (!block) {
        block = thread_block_allocate(size, HEAP_ALIGNMENT);
        add_entry(which, NULL, block);
    }
    return block;
}

static void *thread_local_address(const struct thread_local_index *index)
{
    return thread_locals_of(index->module) + index->offset;
}

static int *errno_address(void)
{
    return &libc_locals()->error_number;
}

/* As in glibc, a library stays loaded while a thread has such destructors of it to run. */
static int add_destructor(uintptr_t function, uintptr_t object, uintptr_t owner)
{
    struct module *module = module_at(this_process()->modules, owner);
    if (module && !module->pinned) {
        module->holds++;
        add_entry(module->base, module->image, NULL);
    }
    handler_push(&this_thread()->destructors, function, object);
    return 0;
}

/* Gives the link that leads to the key, or the list's last link. */
static struct key **find_key(pthread_key_t number)
{
    struct key **link = &this_process()->keys;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

static struct key_value **find_value(pthread_key_t number)
{
    struct key_value **link = &this_thread()->key_values;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

int sim_pthread_key_create(pthread_key_t *key, uintptr_t destructor)
{
    struct process *process = this_process();
    size_t count = 0;
    for (const struct key *other = process->keys; other; other = other->next)
        count++;
    if (count == PTHREAD_KEYS_MAX)
        return EAGAIN;
    struct key *created = engine_allocate(sizeof *created);
    *created = (struct key){process->keys, process->keys_created++, destructor};
    process->keys = created;
    *key = created->number;
    return 0;
}

int sim_pthread_key_delete(pthread_key_t key)
{
    struct key **link = find_key(key);
    if (!*link)
        return EINVAL;
    *link = (*link)->next;
    return 0;
}

void *sim_pthread_getspecific(pthread_key_t key)
{
    const struct key_value *found = *find_value(key);
    return found && *find_key(key) ? (void *)found->value : NULL;
}

int sim_pthread_setspecific(pthread_key_t key, const void *value)
{
    if (!*find_key(key))
        return EINVAL;
    struct key_value **link = find_value(key);
    if (!*link)
        *link = engine_allocate(sizeof **link);
    if ((*link)->value != value)
        engine_progress();
    (*link)->number = key;
    (*link)->value = value;
    return 0;
}

void thread_locals_fork(struct thread *child, const struct thread *parent)
{
    struct key **key_link = &child->process->keys;
    for (const struct key *key = parent->process->keys; key; key = key->next) {
        *key_link = memcpy(engine_allocate(sizeof *key), key, sizeof *key);
        key_link = &(*key_link)->next;
    }
    child->process->keys_created = parent->process->keys_created;
    for (struct key_value **link = &child->key_values; *link; link = &(*link)->next)
        *link = memcpy(engine_allocate(sizeof **link), *link, sizeof **link);
}

/* Gives whether any destructor ran, since that may have set a value again. */
static bool destroy_key_values(const struct thread *thread)
{
    bool ran = false;
    for (struct key_value *held = thread->key_values; held; held = held->next) {
        const struct key *key = *find_key(held->number);
        const void *value = held->value;
        if (value && key && key->destructor) {
            held->value = NULL;
            engine_call_guest(key->destructor, (uintptr_t)value, 0, 0);
            ran = true;
        }
    }
    return ran;
}

void thread_locals_destroy(struct thread *thread)
{
    handlers_run(&thread->destructors);
    for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && destroy_key_values(thread);)
        round++;
    /* The last thread still needs its own for the exit handlers. */
    if (thread->process->live_threads == 1)
        return;
    for (const struct thread_locals *entry = thread->thread_locals; entry; entry = entry->next)
        if (!entry->block)
            module_at(thread->process->modules, entry->key)->holds--;
}

static void recycle_blocks(const struct thread *thread)
{
    for (const struct thread_locals *entry = thread->thread_locals; entry; entry = entry->next)
        if (entry->block)
            heap_recycle((uintptr_t)entry->block);
    const void *blocks[] = {thread->libc_locals, thread->exit_exception};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        if (blocks[i])
            heap_recycle((uintptr_t)blocks[i]);
}

void thread_locals_reap(struct thread *thread)
{
    struct process *process = thread->process;
    if (process->newest_reaped)
        process->newest_reaped->next_reaped = thread;
    else
        process->oldest_reaped = thread;
    process->newest_reaped = thread;
    if (++process->reaped_threads > REAPED_THREADS_KEPT) {
        recycle_blocks(process->oldest_reaped);
        process->oldest_reaped = process->oldest_reaped->next_reaped;
    }
}

const struct import thread_local_imports[] = {
    IMPORT_AS("__tls_get_addr", thread_local_address, GATE_VALUE),
    IMPORT_AS("__errno_location", errno_address, GATE_VALUE),
    IMPORT_AS("__cxa_thread_atexit_impl", add_destructor, GATE_VALUE),
    IMPORT_AS("pthread_key_create __pthread_key_create", sim_pthread_key_create, GATE_VALUE),
    IMPORT(pthread_key_delete),
    IMPORT(pthread_getspecific),
    IMPORT(pthread_setspecific),
    {0},
};
