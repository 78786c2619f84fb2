/* Linked into shared libraries only. Each module has a hidden copy of the unwinder, which fills a
 * table on first use. One module's unwinder may call on another's, so all are used once first. */
#include "anchor.h"
#include "unwinder.h"

LINK_ALWAYS(library);

__attribute__((constructor)) static void prepare_unwinders(void)
{
    use_unwinder();
    __a5des_use_first_unwinder();
}
