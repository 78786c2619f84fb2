#include "guest/loader/image.h"

#include "guest/loader/space.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct slot {
    const struct guest *guest; /* NULL until it is wholly mapped */
    size_t mapped_size;
    void *fresh_data; /* relocated */
};

static struct slot slots[ENGINE_PROCESSES_MAX + LARGE_IMAGES_MAX];
static uint32_t large_images;

void image_begin_run(void)
{
    large_images = 0;
}

static void map_segment(const struct guest *guest, const Elf64_Phdr *segment, uintptr_t base)
{
    size_t lead = segment->p_vaddr % PAGE_BYTES;
    char *start = (char *)base + segment->p_vaddr;
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    bool writable = segment->p_flags & PF_W;
    /* Code is shared with the file, unless that lies on a disk mounted noexec. */
    if (!writable &&
        mmap(start - lead, lead + segment->p_filesz, protection, MAP_PRIVATE | MAP_FIXED,
             guest->descriptor, (off_t)(segment->p_offset - lead)) != MAP_FAILED)
        return;
    if (pread(guest->descriptor, start, segment->p_filesz, (off_t)segment->p_offset) !=
        (ssize_t)segment->p_filesz)
        engine_fail(VERDICT_LIMIT, 1, "%s changed while it was in use", guest->path);
    if (!writable && mprotect(start - lead, lead + segment->p_filesz, protection) != 0)
        pages_exhausted(guest->size);
}

static void map(struct slot *slot, const struct guest *guest, uintptr_t base)
{
    if (slot->mapped_size)
        munmap((void *)base, slot->mapped_size);
    g_free(slot->fresh_data);
    *slot = (struct slot){0};
    pages_map(base, guest->size);
    slot->mapped_size = guest->size;

    for (uint32_t i = 0; i < guest->segment_count; i++)
        if (guest->segments[i].p_type == PT_LOAD && guest->segments[i].p_filesz)
            map_segment(guest, &guest->segments[i], base);
    for (guint i = 0; i < guest->fixups->len; i++) {
        const struct fixup *fixup = &g_array_index(guest->fixups, struct fixup, i);
        uintptr_t value = fixup->value + (fixup->adds_base ? base : 0);
        memcpy((char *)base + fixup->offset, &value, sizeof value);
    }
    /* What no seed can write needs no resetting. */
    uintptr_t fixed_begin = guest->writable_begin & ~(PAGE_BYTES - 1);
    uintptr_t fixed_end = guest->data_begin & ~(PAGE_BYTES - 1);
    size_t data_size = guest->data_end - guest->data_begin;
    slot->fresh_data = g_try_malloc(data_size + 1);
    if (!slot->fresh_data ||
        mprotect((char *)base + fixed_begin, fixed_end - fixed_begin, PROT_READ))
        pages_exhausted(guest->size);
    memcpy(slot->fresh_data, (char *)base + guest->data_begin, data_size);
    slot->guest = guest;
}

uintptr_t image_load(const struct guest *guest, uint32_t process)
{
    struct slot *slot = &slots[process];
    uintptr_t base = SPACE_IMAGES + process * IMAGE_SLOT_BYTES;
    if (guest->size > IMAGE_SLOT_BYTES) {
        if (large_images == LARGE_IMAGES_MAX)
            engine_fail(VERDICT_LIMIT, 1, "more than %d processes have over 128 MiB of static data",
                        LARGE_IMAGES_MAX);
        slot = &slots[ENGINE_PROCESSES_MAX + large_images];
        base = SPACE_LARGE_IMAGES + large_images++ * LARGE_IMAGE_SLOT_BYTES;
    }
    if (slot->guest != guest) {
        map(slot, guest, base);
        return base;
    }
    memcpy((char *)base + guest->data_begin, slot->fresh_data, guest->data_end - guest->data_begin);
    /* To the end of the page, since an overrun of the last array must not outlive its seed. */
    pages_zero(base + guest->data_end, guest->globals - guest->data_end);
    return base;
}
