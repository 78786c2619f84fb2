/* A copy of a guest file in memory, with globals of its own. An image outlasts its run, so that the
 * next seed, which is likely to want the same file at the same address, only resets its data. */
#ifndef A5DES_GUEST_LOADER_IMAGE_H
#define A5DES_GUEST_LOADER_IMAGE_H

#include "guest/loader/elf.h"

/* What came of relocating an image. */
struct binding {
    GArray *key;        /* of words: all that it depends on. Empty while the image is not sealed. */
    GArray *unresolved; /* of uint32_t: the symbols that nobody defines, in their gates' order */
    GArray *suppliers;  /* of uintptr_t: the bases of the modules that it refers to */
    GArray *pinned;     /* the same, for those of them that supply a unique symbol */
};

struct image {
    const struct guest *guest;
    uintptr_t base;
    struct binding binding;
    void *fresh_data; /* relocated */
    bool mapped, executable;

    /* These hold for one loading. */
    uint64_t serial; /* tells it from all others; 0 once it is closed */
    uint32_t users;  /* processes */
    bool inherited;
    struct evidence closed;
};

void images_begin_run(void);

/* Both choose an address that nothing in the run has. A program may get the process's slot. */
struct image *image_place_program(const struct guest *guest, uint32_t process);
/* Race reports keep only 32 bits of a code address, so `is_clear` can turn an address down. */
struct image *image_place(const struct guest *guest,
                          bool (*is_clear)(const void *context, const struct guest *guest,
                                           uintptr_t base),
                          const void *context);

/* If the image was sealed with this key, makes its data as it was then, and gives true. Otherwise
 * maps it afresh, to be relocated and sealed. */
bool image_restore(struct image *image, const GArray *key);
void image_seal(struct image *image, const GArray *key);
/* Changes a relocated word of a sealed image. */
void image_patch(struct image *image, uintptr_t offset, uintptr_t value);

/* A step, if no other process has it. Then any use of it is a use after free. */
void image_close(struct image *image);
/* The closed image of this run that holds the address, or NULL. */
const struct image *image_find_closed(uintptr_t address);

#endif
