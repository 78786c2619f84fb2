#include "guest/os/files/storage.h"

struct spare_page {
    struct spare_page *next;
};

static struct spare_page *spare_pages;
static size_t bytes_in_use;

void storage_begin_run(void)
{
    spare_pages = NULL;
    bytes_in_use = 0;
}

size_t storage_bytes_free(void)
{
    return bytes_in_use < STORAGE_BYTES_MAX ? STORAGE_BYTES_MAX - bytes_in_use : 0;
}

char *storage_page_take(void)
{
    bytes_in_use += PAGE_BYTES;
    if (!spare_pages)
        return engine_allocate(PAGE_BYTES);
    struct spare_page *page = spare_pages;
    spare_pages = page->next;
    return (char *)page;
}

void storage_page_give_back(char *page)
{
    bytes_in_use -= PAGE_BYTES;
    struct spare_page *spare = (struct spare_page *)page;
    spare->next = spare_pages;
    spare_pages = spare;
}
