#include "guest/os/files/storage.h"

#include <glib.h>

/* Listed apart, since a run from a snapshot pays for each page that it writes. */
static GPtrArray *spare_pages;
static size_t bytes_in_use;

void storage_begin_run(void)
{
    if (!spare_pages)
        spare_pages = g_ptr_array_new();
    g_ptr_array_set_size(spare_pages, 0);
    bytes_in_use = 0;
}

size_t storage_bytes_free(void)
{
    return bytes_in_use < STORAGE_BYTES_MAX ? STORAGE_BYTES_MAX - bytes_in_use : 0;
}

char *storage_page_take(void)
{
    bytes_in_use += PAGE_BYTES;
    return spare_pages->len ? g_ptr_array_steal_index_fast(spare_pages, spare_pages->len - 1)
                            : engine_allocate(PAGE_BYTES);
}

void storage_page_give_back(char *page)
{
    bytes_in_use -= PAGE_BYTES;
    g_ptr_array_add(spare_pages, page);
}
