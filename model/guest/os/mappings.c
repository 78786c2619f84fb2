#include "guest/os/mappings.h"

#include "guest/loader/imports.h"
#include "guest/loader/modules.h"
#include "guest/os/files/devices.h"
#include "guest/os/files/regular.h"
#include "guest/os/process.h"

#include <string.h>
#include <sys/mman.h>

#define FULL_ACCESS (PROT_READ | PROT_WRITE)
#define WINDOW_BYTES_MIN (64 * MIB)

/* Whole pages. Only shared mappings overlap, when a file is mapped twice. */
struct mapping {
    struct mapping *next;
    const struct process *process;
    uintptr_t begin, end;
    int protection;
    bool is_shared, may_write;
    bool is_executable; /* as the guest believes; its pages never are */
    struct inode *file; /* NULL for private, anonymous memory */
    uintptr_t origin;   /* where the file's first byte is, or would be */
    uintptr_t block;    /* of the heap's, if it is private; 0 for memory that mmap did not give */
};

struct protected_range {
    uintptr_t begin;
    size_t size;
};

static struct mapping *mappings, *spare_mappings; /* newest first */
/* All that this run has protected, since the next must find it writable. */
static GArray *protected_ranges;

static void protect(uintptr_t begin, uintptr_t end, int protection)
{
    if (begin >= end)
        return;
    if (!protected_ranges)
        protected_ranges = g_array_new(false, false, sizeof(struct protected_range));
    struct protected_range range = {begin, end - begin};
    const struct protected_range *all = (const struct protected_range *)protected_ranges->data;
    if (protection != FULL_ACCESS &&
        !(protected_ranges->len &&
          memcmp(&all[protected_ranges->len - 1], &range, sizeof range) == 0))
        g_array_append_val(protected_ranges, range);
    if (mprotect((void *)begin, range.size, protection) != 0)
        pages_exhausted(range.size);
}

void mappings_begin_run(void)
{
    mappings = spare_mappings = NULL;
    for (guint i = 0; protected_ranges && i < protected_ranges->len; i++) {
        struct protected_range range = g_array_index(protected_ranges, struct protected_range, i);
        (void)mprotect((void *)range.begin, range.size, FULL_ACCESS);
    }
    if (protected_ranges)
        g_array_set_size(protected_ranges, 0);
}

static struct mapping *add(const struct mapping *model)
{
    struct mapping *mapping = spare_mappings ? spare_mappings : engine_allocate(sizeof *mapping);
    spare_mappings = mapping->next;
    *mapping = *model;
    mapping->next = mappings;
    return mappings = mapping;
}

static void forget(struct mapping *mapping)
{
    struct mapping **link = &mappings;
    while (*link != mapping)
        link = &(*link)->next;
    *link = mapping->next;
    mapping->next = spare_mappings;
    spare_mappings = mapping;
}

/* The running process's first mapping in the range. Of several, one that fits it exactly. */
static struct mapping *find_first(uintptr_t begin, uintptr_t end)
{
    struct mapping *best = NULL;
    for (struct mapping *mapping = mappings; mapping; mapping = mapping->next) {
        if (mapping->process != this_process() || mapping->end <= begin || end <= mapping->begin)
            continue;
        if (mapping->begin == begin && mapping->end == end)
            return mapping;
        if (!best || MAX(mapping->begin, begin) < MAX(best->begin, begin))
            best = mapping;
    }
    return best;
}

/* The same, after splitting off what lies outside the range. */
static struct mapping *cut_first(uintptr_t begin, uintptr_t end)
{
    struct mapping *mapping = find_first(begin, end);
    if (mapping && mapping->begin < begin) {
        add(mapping)->end = begin;
        mapping->begin = begin;
    }
    if (mapping && mapping->end > end) {
        add(mapping)->begin = end;
        mapping->end = end;
    }
    return mapping;
}

/* --- Windows --- */

#define FOR_EACH_SHARING(mapping, inode)                                                           \
    for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)               \
        if (mapping->is_shared && mapping->file == (inode))

/* Pages beyond the end of the file cannot be touched. */
static void protect_window(struct inode *file, size_t size)
{
    struct contents *contents = &file->contents;
    uintptr_t window = (uintptr_t)contents->window, end = window + round_up(size, PAGE_BYTES);
    mappings_unlock_window(file);
    contents->window_in_use = contents->window_protected = false;
    FOR_EACH_SHARING(mapping, file)
    {
        contents->window_in_use = true;
        contents->window_protected |= mapping->protection != FULL_ACCESS || mapping->end > end;
    }
    if (!contents->window_protected)
        return;
    protect(window, window + contents->window_size, PROT_NONE);
    for (int protection = PROT_READ; protection <= FULL_ACCESS; protection += PROT_WRITE)
        FOR_EACH_SHARING(mapping, file)
    if (mapping->protection == protection)
        protect(mapping->begin, MIN(mapping->end, end), protection);
}

int mapping_classify_fault(uintptr_t address)
{
    const struct mapping *mapping = this_thread() ? find_first(address, address + 1) : NULL;
    if (!mapping || mapping->protection == PROT_NONE)
        return SIGSEGV;
    if (mapping->is_shared &&
        address - mapping->origin >= round_up(mapping->file->size, PAGE_BYTES))
        return SIGBUS;
    if (mapping->is_executable)
        stop_unsupported("running or changing code that the guest has mapped itself");
    return SIGSEGV;
}

void mappings_unlock_window(struct inode *file)
{
    uintptr_t window = (uintptr_t)file->contents.window;
    if (file->contents.window_protected)
        protect(window, window + file->contents.window_size, FULL_ACCESS);
}

void mappings_lock_window(struct inode *file)
{
    if (file->contents.window_protected)
        protect_window(file, file->size);
}

static void make_window(struct inode *file, size_t size)
{
    struct contents *contents = &file->contents;
    size = round_up(MAX(size, file->size), PAGE_BYTES);
    if (size <= contents->window_size)
        return;
    if (contents->window_in_use)
        stop_unsupported(
            "growing a file, while it is mapped, past 64 MiB and twice its first size");
    if (!(contents->seals & F_SEAL_GROW))
        size = CLAMP(2 * size, WINDOW_BYTES_MIN, HEAP_BLOCK_BYTES_MAX);
    char *window = heap_allocate(size, PAGE_BYTES, BLOCK_SHARED, true);
    regular_copy_out(file, 0, window, file->size);
    regular_drop_pages(file);
    contents->window = window;
    contents->window_size = size;
}

void mappings_resize_window(struct inode *file, size_t size)
{
    make_window(file, size);
    /* What was stored past the end, in the last page, is no part of the file. */
    size_t kept = MIN(size, file->size), gone = round_up(file->size, PAGE_BYTES) - kept;
    if (size == file->size)
        return;
    mappings_unlock_window(file);
    pages_zero((uintptr_t)file->contents.window + kept, gone);
    engine_memory_changed(file->contents.window + kept, gone);
    protect_window(file, size);
}

bool mappings_may_write(const struct inode *file)
{
    FOR_EACH_SHARING(mapping, file)
    if (mapping->may_write)
        return true;
    return false;
}

/* Calls `visit` for each stretch of the range that no process has mapped. */
static void visit_unmapped(const struct inode *file, uintptr_t begin, uintptr_t end,
                           void (*visit)(void *address, size_t size))
{
    while (begin < end) {
        uintptr_t mapped_until = begin, next_mapped = end;
        FOR_EACH_SHARING(mapping, file)
        {
            if (mapping->begin <= begin)
                mapped_until = MAX(mapped_until, mapping->end);
            else
                next_mapped = MIN(next_mapped, mapping->begin);
        }
        if (mapped_until == begin)
            visit((void *)begin, next_mapped - begin);
        begin = mapped_until == begin ? next_mapped : mapped_until;
    }
}

static intptr_t map_shared(struct mapping mapping, size_t offset, size_t size)
{
    struct inode *file = mapping.file;
    make_window(file, offset + size);
    mapping.origin = (uintptr_t)file->contents.window;
    mapping.begin = mapping.origin + offset;
    mapping.end = mapping.begin + size;
    /* The past of those pages is forgotten, so what it ordered must come from the file. */
    if (file->contents.was_unmapped)
        visit_unmapped(file, mapping.begin, mapping.end, engine_memory_renew);
    engine_acquire(inode_object(file));
    add(&mapping);
    protect_window(file, file->size);
    inode_changed(file, 0);
    return (intptr_t)mapping.begin;
}

static void unmap_shared(struct mapping *mapping)
{
    struct mapping gone = *mapping;
    forget(mapping);
    gone.file->contents.was_unmapped = true;
    visit_unmapped(gone.file, gone.begin, gone.end, engine_memory_forbid);
    protect_window(gone.file, gone.file->size);
    inode_publish(gone.file, 0);
}

/* --- Private memory --- */

static void fill_private(const struct mapping *mapping)
{
    if (mapping->file)
        regular_copy_out(mapping->file, mapping->begin - mapping->origin, (char *)mapping->begin,
                         mapping->end - mapping->begin);
    if (mapping->protection != FULL_ACCESS)
        protect(mapping->begin, mapping->end, mapping->protection);
}

static void lift(const struct mapping *mapping)
{
    if (mapping->protection != FULL_ACCESS)
        protect(mapping->begin, mapping->end, FULL_ACCESS);
}

static void clear(uintptr_t begin, uintptr_t end)
{
    engine_memory_changed((void *)begin, end - begin);
    engine_memory_renew((void *)begin, end - begin);
    pages_zero(begin, end - begin);
}

/* Allocators reserve a range and then map parts of it afresh. */
static int take_fixed(struct mapping *mapping, size_t size, int flags)
{
    struct block_info block;
    uintptr_t end = mapping->begin + size;
    if ((flags & MAP_FIXED_NOREPLACE) && find_first(mapping->begin, end))
        return -EEXIST;
    if (!heap_find(mapping->begin, &block) || block.state != BLOCK_MAPPING ||
        end > block.begin + block.size)
        stop_unsupported("mmap at a fixed address outside the guest's own mappings");
    for (struct mapping *old; (old = cut_first(mapping->begin, end)); forget(old))
        lift(old);
    clear(mapping->begin, end);
    mapping->block = block.begin;
    return 0;
}

static intptr_t map_private(struct mapping mapping, size_t offset, size_t size, int flags)
{
    if (!(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)))
        mapping.block = mapping.begin =
            (uintptr_t)heap_allocate(size, PAGE_BYTES, BLOCK_MAPPING, true);
    else if (take_fixed(&mapping, size, flags) != 0)
        return -EEXIST;
    mapping.end = mapping.begin + size;
    mapping.origin = mapping.begin - offset;
    fill_private(add(&mapping));
    return (intptr_t)mapping.begin;
}

static void unmap_private(struct mapping *mapping)
{
    struct mapping gone = *mapping;
    struct block_info block;
    if (!gone.block || !heap_find(gone.block, &block))
        stop_unsupported("munmap of memory that mmap did not give");
    lift(mapping);
    forget(mapping);
    bool is_last = !find_first(block.begin, block.begin + block.size);
    if (gone.end - gone.begin < block.size) {
        engine_memory_free((void *)gone.begin, gone.end - gone.begin);
        /* Freeing the block must not race with those who unmapped its other parts. */
        if (is_last)
            engine_memory_renew((void *)block.begin, block.size);
    }
    if (is_last)
        heap_free(block.begin);
}

/* --- The calls --- */

static int effective(int protection)
{
    return protection & PROT_WRITE                ? FULL_ACCESS
           : protection & (PROT_READ | PROT_EXEC) ? PROT_READ
                                                  : PROT_NONE;
}

static int find_file(int descriptor, struct mapping *mapping)
{
    const struct description *description = descriptor_look(descriptor);
    if (!description)
        return -EBADF;
    struct inode *file = description->inode;
    if (!description_reads(description))
        return -EACCES;
    if (is_zero_device(file))
        return 0;
    if (!S_ISREG(file->mode))
        return -ENODEV;
    bool is_sealed = file->contents.seals & (F_SEAL_WRITE | F_SEAL_FUTURE_WRITE);
    mapping->file = file;
    mapping->may_write = !mapping->is_shared || (description_writes(description) && !is_sealed);
    if (!mapping->may_write && mapping->protection == FULL_ACCESS)
        return description_writes(description) ? -EPERM : -EACCES;
    engine_acquire(inode_object(file));
    engine_progress();
    return 0;
}

intptr_t mapping_create(uintptr_t address, size_t size, int protection, int flags, int descriptor,
                        off_t offset)
{
    bool is_fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    if (size == 0 || offset < 0 || (size_t)offset % PAGE_BYTES != 0 || !(flags & MAP_TYPE) ||
        (flags & MAP_TYPE) > MAP_SHARED_VALIDATE || (is_fixed && address % PAGE_BYTES != 0))
        return -EINVAL;
    /* The machine has no huge pages set aside. */
    if (size > HEAP_BLOCK_BYTES_MAX || (size_t)offset > HEAP_BLOCK_BYTES_MAX - size ||
        (flags & MAP_HUGETLB))
        return -ENOMEM;
    if (flags & (MAP_32BIT | MAP_GROWSDOWN))
        stop_unsupported("mmap with MAP_32BIT or MAP_GROWSDOWN");
    size = round_up(size, PAGE_BYTES);
    struct mapping mapping = {.process = this_process(),
                              .begin = address,
                              .protection = effective(protection),
                              .is_shared = flags & MAP_SHARED,
                              .is_executable = protection & PROT_EXEC,
                              .may_write = true};
    int error = flags & MAP_ANONYMOUS ? 0 : find_file(descriptor, &mapping);
    if (error)
        return error;
    if (!mapping.is_shared)
        return map_private(mapping, (size_t)offset, size, flags);
    if (is_fixed)
        stop_unsupported("mmap of shared memory at a fixed address");
    if (mapping.file)
        return map_shared(mapping, (size_t)offset, size);
    mapping.file = regular_new(S_IRUSR | S_IWUSR);
    mapping.file->name = "shared memory";
    mapping.file->size = size;
    mapping.file->contents.seals |= F_SEAL_GROW;
    return map_shared(mapping, 0, size);
}

static bool is_range(uintptr_t address, size_t size)
{
    return address % PAGE_BYTES == 0 && size < ENGINE_GUEST_SPACE_END &&
           address < ENGINE_GUEST_SPACE_END;
}

int mapping_remove(uintptr_t address, size_t size)
{
    if (!is_range(address, size) || size == 0)
        return -EINVAL;
    uintptr_t end = address + round_up(size, PAGE_BYTES);
    const struct mapping *first = find_first(address, end);
    struct block_info block;
    if (first && first->is_shared)
        engine_step(STEP_SIGNAL, inode_object(first->file));
    else if (!first && heap_find(address, &block) && block.state == BLOCK_MALLOC)
        stop_unsupported("munmap of memory that mmap did not give");
    for (struct mapping *mapping; address < end && (mapping = cut_first(address, end));) {
        address = mapping->end;
        (mapping->is_shared ? unmap_shared : unmap_private)(mapping);
    }
    return 0;
}

intptr_t mapping_resize(uintptr_t address, size_t old_size, size_t size, int flags)
{
    if (flags & ~MREMAP_MAYMOVE)
        stop_unsupported("mremap to a fixed address, or that leaves the old pages mapped");
    if (!is_range(address, old_size) || old_size == 0 || size == 0)
        return -EINVAL;
    if (size > HEAP_BLOCK_BYTES_MAX / 2)
        return -ENOMEM;
    old_size = round_up(old_size, PAGE_BYTES);
    size = round_up(size, PAGE_BYTES);
    const struct mapping *found = find_first(address, address + old_size);
    if (!found || found->begin > address || found->end < address + old_size)
        return -EFAULT;
    struct mapping old = *found;
    if (size <= old_size) {
        if (size < old_size)
            mapping_remove(address + size, old_size - size);
        return (intptr_t)address;
    }
    if (!flags)
        return -ENOMEM;
    if (old.is_shared) {
        mapping_remove(address, old_size);
        return map_shared(old, address - old.origin, size);
    }
    struct mapping grown = old;
    grown.protection = FULL_ACCESS;
    intptr_t moved = map_private(grown, address - old.origin, size, 0);
    mapping_protect(address, old_size, FULL_ACCESS);
    engine_copy((void *)moved, (const void *)address, old_size);
    mapping_protect((uintptr_t)moved, size, old.protection | (old.is_executable ? PROT_EXEC : 0));
    mapping_remove(address, old_size);
    return moved;
}

/* Whether the page is writable memory that the guest has by other means than mmap. */
static bool is_other_memory(uintptr_t page)
{
    struct block_info block;
    if (heap_find(page, &block) || heap_find(page + PAGE_BYTES - 1, &block))
        return block.state == BLOCK_MALLOC || block.state == BLOCK_INTERNAL ||
               block.capacity < PAGE_BYTES;
    uintptr_t begin = 0, end = 0;
    size_t size = 0;
    for (uint32_t i = 0; modules_private_range(this_process()->modules, i, &begin, &size); i++)
        if (page - begin < size)
            return true;
    engine_thread_stack(engine_thread(), &begin, &end);
    return page >= begin && page < end;
}

int mapping_check(uintptr_t address, size_t size)
{
    if (!is_range(address, size))
        return address % PAGE_BYTES ? -EINVAL : -ENOMEM;
    for (uintptr_t end = address + round_up(size, PAGE_BYTES); address < end;) {
        const struct mapping *mapping = find_first(address, address + 1);
        if (!mapping && !is_other_memory(address) &&
            !modules_is_constant(this_process()->modules, address))
            return -ENOMEM;
        address = mapping ? mapping->end : address + PAGE_BYTES;
    }
    return 0;
}

/* Stores to a window are not traced, so each range that could have had one counts as written. */
int mapping_synchronise(uintptr_t address, size_t size)
{
    int error = mapping_check(address, size);
    uintptr_t end = address + size;
    for (const struct mapping *mapping;
         !error && address < end && (mapping = find_first(address, end)); address = mapping->end)
        if (mapping->is_shared && mapping->protection == FULL_ACCESS)
            inode_touch(mapping->file);
    return error;
}

/* Gives all of the range a record, so that its protection can be kept. */
static void cover(uintptr_t address, uintptr_t end)
{
    while (address < end) {
        const struct mapping *next = find_first(address, end);
        uintptr_t gap_end = next ? next->begin : end;
        for (uintptr_t page = address; page < gap_end; page += PAGE_BYTES)
            if (!is_other_memory(page))
                stop_unsupported("mprotect or madvise of code or constants");
        if (address < gap_end)
            add(&(struct mapping){.process = this_process(),
                                  .begin = address,
                                  .end = gap_end,
                                  .protection = FULL_ACCESS,
                                  .may_write = true});
        address = next ? next->end : end;
    }
}

/* Whether it is a record of `cover`, for pages that are as they would be without it. */
static bool says_nothing(const struct mapping *mapping)
{
    return !mapping->is_shared && !mapping->block && mapping->protection == FULL_ACCESS &&
           !mapping->is_executable;
}

int mapping_protect(uintptr_t address, size_t size, int protection)
{
    if (protection & ~(FULL_ACCESS | PROT_EXEC))
        return -EINVAL;
    engine_step(STEP_CALL, NULL);
    int error = mapping_check(address, size);
    if (error)
        return error;
    uintptr_t end = address + round_up(size, PAGE_BYTES);
    cover(address, end);
    for (struct mapping *mapping; address < end && (mapping = cut_first(address, end));) {
        if ((protection & PROT_WRITE) && !mapping->may_write)
            return -EACCES;
        address = mapping->end;
        mapping->protection = effective(protection);
        mapping->is_executable = protection & PROT_EXEC;
        /* A loop that polls the pages must look again, and fault. */
        if (mapping->protection == PROT_NONE)
            engine_memory_changed((void *)mapping->begin, mapping->end - mapping->begin);
        if (mapping->is_shared)
            protect_window(mapping->file, mapping->file->size);
        else
            protect(mapping->begin, mapping->end, mapping->protection);
        if (says_nothing(mapping))
            forget(mapping);
    }
    return 0;
}

static int discard(struct mapping *mapping, int advice)
{
    if (mapping->is_shared && advice == MADV_REMOVE) {
        if (mapping->protection != FULL_ACCESS)
            return -EACCES;
        mappings_unlock_window(mapping->file);
        clear(mapping->begin, mapping->end);
        mappings_lock_window(mapping->file);
    } else if (advice == MADV_REMOVE) {
        return -EINVAL;
    } else if (!mapping->is_shared) {
        lift(mapping);
        clear(mapping->begin, mapping->end);
        fill_private(mapping);
        if (says_nothing(mapping))
            forget(mapping);
    }
    return 0;
}

int mapping_advise(uintptr_t address, size_t size, int advice)
{
    if (advice == MADV_DONTFORK || advice == MADV_WIPEONFORK)
        stop_unsupported("madvise that changes what fork copies");
    if (advice < 0 || advice > MADV_POPULATE_WRITE ||
        (advice > MADV_DONTNEED && advice < MADV_FREE))
        return -EINVAL;
    int error = mapping_check(address, size);
    /* The rest are hints, which Linux too is free to ignore. */
    if (error || (advice != MADV_DONTNEED && advice != MADV_REMOVE))
        return error;
    uintptr_t end = address + round_up(size, PAGE_BYTES);
    cover(address, end);
    engine_progress();
    for (struct mapping *mapping; !error && address < end && (mapping = cut_first(address, end));) {
        address = mapping->end;
        error = discard(mapping, advice);
    }
    return error;
}

/* --- Processes --- */

void mappings_inherit(const struct process *child, const struct process *parent)
{
    for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)
        if (mapping->process == parent)
            add(mapping)->process = child;
}

void mappings_drop(const struct process *process)
{
    for (struct mapping *mapping = mappings, *next; mapping; mapping = next) {
        next = mapping->next;
        if (mapping->process != process)
            continue;
        struct inode *file = mapping->is_shared ? mapping->file : NULL;
        forget(mapping);
        if (file)
            protect_window(file, file->size);
    }
}

void mappings_lift_protection(const struct process *process)
{
    if (protected_ranges && protected_ranges->len)
        for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)
            if (mapping->process == process && !mapping->is_shared)
                lift(mapping);
}

void mappings_apply_protection(const struct process *process)
{
    if (protected_ranges && protected_ranges->len)
        for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)
            if (mapping->process == process && !mapping->is_shared &&
                mapping->protection != FULL_ACCESS)
                protect(mapping->begin, mapping->end, mapping->protection);
}
