/* The contents of a range of pages, kept away from their own addresses. A small range is copied. A
 * large one is moved by its page tables, at a cost that hardly depends on its size. */
#ifndef A5DES_ENGINE_BASE_SAVED_PAGES_H
#define A5DES_ENGINE_BASE_SAVED_PAGES_H

#include "engine/engine.h"

/* All zero is an empty one. It always serves the same range, of private anonymous memory. */
struct saved_pages {
    char *bytes;
    size_t size, capacity;
};

/* Saves the range, and leaves it as it is. The cost follows the pages in use. */
void saved_pages_copy(struct saved_pages *saved, struct extent range);
/* Saves the range, which may then be unmapped until something is put back. */
void saved_pages_take(struct saved_pages *saved, struct extent range);
/* What was saved is then used up. */
void saved_pages_put_back(struct saved_pages *saved, struct extent range);

/* The same two for the top `size` bytes of a stack, which may be more each time. */
void saved_pages_take_stack(struct saved_pages *saved, uintptr_t top, size_t size);
void saved_pages_put_back_stack(const struct saved_pages *saved, uintptr_t top);

void saved_pages_free(struct saved_pages *saved);

#endif
