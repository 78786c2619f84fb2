/* std::ctype<char> fills two caches on first use, without a lock. Any two threads that use
 * std::regex or std::put_time would race there, so the caches are filled before main. The
 * references are weak: a guest that links no locale is left alone. */
#include "anchor.h"

LINK_ALWAYS(ctype);

__attribute__((weak)) const void *classic_locale(void) __asm__("_ZNSt6locale7classicEv");
__attribute__((weak)) const void *
ctype_of(const void *locale) __asm__("_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale");
__attribute__((weak)) void
fill_narrow(const void *ctype) __asm__("_ZNKSt5ctypeIcE14_M_narrow_initEv");
__attribute__((weak)) void
fill_widen(const void *ctype) __asm__("_ZNKSt5ctypeIcE13_M_widen_initEv");

__attribute__((constructor)) static void fill_caches(void)
{
    if (classic_locale && ctype_of && fill_narrow && fill_widen) {
        const void *ctype = ctype_of(classic_locale());
        fill_narrow(ctype);
        fill_widen(ctype);
    }
}
