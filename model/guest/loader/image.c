#include "guest/loader/image.h"

#include "guest/loader/space.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* So many closed copies of a file keep their addresses, so that a late use finds them closed. */
enum { CLOSED_COPIES_MAX = 32 };
/* An overrun of an image meets a gap, and not the next one. */
#define GAP_BYTES (64 * KIB)
#define ALIAS_PERIOD_BYTES (4 * GIB)

static GTree *images; /* by address, from this run and earlier ones; none overlap */
static uint64_t serials;

static uintptr_t next_base;
static uint64_t first_serial_of_run;
static GPtrArray *closed; /* oldest first */

static int compare_bases(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void images_begin_run(void)
{
    if (!images) {
        images = g_tree_new(compare_bases);
        closed = g_ptr_array_new();
    }
    g_ptr_array_set_size(closed, 0);
    next_base = SPACE_MORE_IMAGES;
    first_serial_of_run = serials + 1;
}

/* The last image that begins below `end`, or NULL. */
static struct image *last_before(uintptr_t end)
{
    GTreeNode *after = g_tree_lower_bound(images, (void *)end);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(images);
    return node ? g_tree_node_value(node) : NULL;
}

static void unmap(struct image *image)
{
    if (image->mapped)
        munmap((void *)image->base, image->guest->size);
    image->mapped = false;
    g_clear_pointer(&image->fresh_data, g_free);
    const struct binding *binding = &image->binding;
    g_array_set_size(binding->key, 0);
    g_array_set_size(binding->unresolved, 0);
    g_array_set_size(binding->suppliers, 0);
    g_array_set_size(binding->pinned, 0);
}

static void evict(struct image *image)
{
    unmap(image);
    g_tree_remove(images, (void *)image->base);
    g_array_unref(image->binding.key);
    g_array_unref(image->binding.unresolved);
    g_array_unref(image->binding.suppliers);
    g_array_unref(image->binding.pinned);
    g_free(image);
}

static struct image *create(const struct guest *guest, uintptr_t base)
{
    for (struct image *old = NULL;
         (old = last_before(base + guest->size)) && old->base + old->guest->size > base;)
        evict(old);
    struct image *image = g_new(struct image, 1);
    *image = (struct image){.guest = guest,
                            .base = base,
                            .binding = {g_array_new(FALSE, FALSE, sizeof(uintptr_t)),
                                        g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                        g_array_new(FALSE, FALSE, sizeof(uintptr_t)),
                                        g_array_new(FALSE, FALSE, sizeof(uintptr_t))}};
    g_tree_insert(images, (void *)base, image);
    return image;
}

static struct image *take(const struct guest *guest, uintptr_t base)
{
    struct image *image = g_tree_lookup(images, (void *)base);
    if (!image || image->guest != guest)
        image = create(guest, base);
    image->serial = ++serials;
    image->users = 1;
    image->inherited = false;
    return image;
}

struct image *image_place_program(const struct guest *guest, uint32_t process)
{
    uintptr_t base = SPACE_IMAGES + process * IMAGE_SLOT_BYTES;
    const struct image *earlier = g_tree_lookup(images, (void *)base);
    if (guest->size > IMAGE_SLOT_BYTES || guest->alignment > IMAGE_SLOT_BYTES ||
        (earlier && earlier->serial >= first_serial_of_run))
        return image_place(guest, NULL, NULL);
    return take(guest, base);
}

/* The address of the oldest closed copy of the file, if it has waited long enough; or 0. */
static uintptr_t reuse_closed(const struct guest *guest)
{
    guint oldest = 0;
    guint count = 0;
    for (guint i = closed->len; i-- > 0;) {
        const struct image *image = closed->pdata[i];
        if (image->guest == guest && !image->inherited) {
            oldest = i;
            count++;
        }
    }
    if (count <= CLOSED_COPIES_MAX)
        return 0;
    const struct image *image = g_ptr_array_remove_index(closed, oldest);
    engine_memory_renew((void *)image->base, guest->size);
    return image->base;
}

struct image *image_place(const struct guest *guest,
                          bool (*is_clear)(const void *context, const struct guest *guest,
                                           uintptr_t base),
                          const void *context)
{
    uintptr_t base = reuse_closed(guest);
    if (base)
        return take(guest, base);
    size_t stride = MAX(guest->alignment, GAP_BYTES);
    base = round_up(next_base, stride);
    while (is_clear && !is_clear(context, guest, base) && base - next_base < ALIAS_PERIOD_BYTES)
        base += stride;
    if (base + guest->size > SPACE_HEAP)
        engine_fail(VERDICT_LIMIT, 1, "the run's programs and libraries exceed %zu GiB in all",
                    (SPACE_HEAP - SPACE_MORE_IMAGES) / GIB);
    next_base = base + guest->size + GAP_BYTES;
    return take(guest, base);
}

static void protect(const struct image *image, uintptr_t begin, uintptr_t end, int protection)
{
    begin &= ~(PAGE_BYTES - 1);
    if (mprotect((char *)image->base + begin, end - begin, protection) != 0)
        pages_exhausted(image->guest->size);
}

/* What no seed can write needs no resetting. */
static void protect_relocated(const struct image *image, int protection)
{
    protect(image, image->guest->writable_begin, image->guest->data_begin & ~(PAGE_BYTES - 1),
            protection);
}

/* Closed code stays readable, since the engine and the reports may look at any guest address. */
static void set_executable(struct image *image, bool executable)
{
    for (uint32_t i = 0; i < image->guest->segment_count; i++) {
        const Elf64_Phdr *segment = &image->guest->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_X | PF_W)) == PF_X)
            protect(image, segment->p_vaddr, segment->p_vaddr + segment->p_filesz,
                    PROT_READ | (executable ? PROT_EXEC : 0));
    }
    image->executable = executable;
}

static void map_segment(const struct image *image, const Elf64_Phdr *segment)
{
    const struct guest *guest = image->guest;
    size_t lead = segment->p_vaddr % PAGE_BYTES;
    char *start = (char *)image->base + segment->p_vaddr;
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
    if (!writable)
        protect(image, segment->p_vaddr, segment->p_vaddr + segment->p_filesz, protection);
}

static void map(struct image *image)
{
    const struct guest *guest = image->guest;
    unmap(image);
    pages_map(image->base, guest->size);
    image->mapped = image->executable = true;
    for (uint32_t i = 0; i < guest->segment_count; i++)
        if (guest->segments[i].p_type == PT_LOAD && guest->segments[i].p_filesz)
            map_segment(image, &guest->segments[i]);
}

bool image_restore(struct image *image, const GArray *key)
{
    const struct guest *guest = image->guest;
    const GArray *sealed = image->binding.key;
    if (sealed->len != key->len ||
        memcmp(sealed->data, key->data, key->len * sizeof(uintptr_t)) != 0) {
        map(image);
        return false;
    }
    if (!image->executable)
        set_executable(image, true);
    memcpy((char *)image->base + guest->data_begin, image->fresh_data,
           guest->data_end - guest->data_begin);
    /* To the end of the page, since an overrun of the last array must not outlive its seed. */
    pages_zero(image->base + guest->data_end, guest->globals - guest->data_end);
    return true;
}

void image_seal(struct image *image, const GArray *key)
{
    const struct guest *guest = image->guest;
    size_t data_size = guest->data_end - guest->data_begin;
    image->fresh_data = g_try_malloc(data_size + 1);
    if (!image->fresh_data)
        pages_exhausted(guest->size);
    memcpy(image->fresh_data, (char *)image->base + guest->data_begin, data_size);
    protect_relocated(image, PROT_READ);
    g_array_append_vals(image->binding.key, key->data, key->len);
}

void image_patch(struct image *image, uintptr_t offset, uintptr_t value)
{
    g_array_set_size(image->binding.key, 0);
    protect_relocated(image, PROT_READ | PROT_WRITE);
    memcpy((char *)image->base + offset, &value, sizeof value);
    protect_relocated(image, PROT_READ);
}

void image_close(struct image *image)
{
    if (--image->users > 0)
        return;
    /* Unmapping is no write that an earlier access could race with. */
    engine_memory_renew((void *)image->base, image->guest->size);
    image->serial = 0;
    image->closed = (struct evidence){.role = "closed",
                                      .thread = engine_thread(),
                                      .step_index = engine_step_index(),
                                      .address = image->base};
    engine_backtrace(&image->closed.stack);
    set_executable(image, false);
    g_ptr_array_add(closed, image);
    engine_memory_free((void *)image->base, image->guest->size);
}

const struct image *image_find_closed(uintptr_t address)
{
    for (guint i = 0; i < closed->len; i++) {
        const struct image *image = closed->pdata[i];
        if (address - image->base < image->guest->size)
            return image;
    }
    return NULL;
}
