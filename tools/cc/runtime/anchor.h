/* The linker is asked for this symbol, which brings the file into every guest. It is hidden, so
 * that a shared library in the same link cannot supply it instead. */
#define LINK_ALWAYS(file) __attribute__((visibility("hidden"))) const char __a5des_link_##file = 0
