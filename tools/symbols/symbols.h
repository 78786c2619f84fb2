/* Names for a run's addresses, from the debugging information of its guest files. A file is read
 * on first use and kept for the life of the process. Texts last as long, and are never NULL. */
#ifndef A5DES_SYMBOLS_SYMBOLS_H
#define A5DES_SYMBOLS_SYMBOLS_H

#include "engine/engine.h"

struct source_frame {
    const char *function; /* demangled, without parameters; "??" if unknown */
    const char *path;     /* as it was compiled; "" if unknown */
    const char *file;     /* the last part of `path` */
    uint32_t line;        /* 0 if unknown */
    bool library;         /* in a system header, the C++ library, or an accessor of the port */
    const char *folder;   /* where it was compiled, from which a relative path counts; or NULL */
};

enum { SOURCE_FRAMES_MAX = 128 };

/* Every `pc` here is a return address, as in struct step; `thread` says whose guest it is in. */

/* The innermost frame that is the user's own, with inlined calls counted as frames. */
struct source_frame symbols_at(const struct run_result *run, uint32_t thread, uintptr_t pc);
struct source_frame symbols_at_stack(const struct run_result *run, uint32_t thread,
                                     const struct backtrace *stack);
/* The same, quick enough to ask of every run of a sweep. */
struct source_frame symbols_at_stack_cached(const struct run_result *run, uint32_t thread,
                                            const struct backtrace *stack);
/* All frames of a stack, innermost first. While the thread has not moved on, that includes those
 * that the backtrace had no room for. Gives how many. */
uint32_t symbols_frames(const struct run_result *run, uint32_t thread,
                        const struct backtrace *stack,
                        struct source_frame frames[SOURCE_FRAMES_MAX]);
/* Adds the callers that a backtrace from inside the C++ library lacks. The calls above do that too,
 * but only this result stays whole once the thread has moved on or another run has begun. */
struct backtrace symbols_unwind(const struct run_result *run, uint32_t thread,
                                const struct backtrace *stack);
/* "relay (driver.c:41)", or the function alone when the line is unknown. */
const char *symbols_describe(const struct source_frame *frame);

/* The function that begins at `address`, such as thread_info.entry. */
const char *symbols_function(const struct run_result *run, uint32_t thread, uintptr_t address);

/* "workers[3].step", "runtime.rings[1].watermark", "main's stack-0x48" or "heap#3(pool.c:57)+0x8".
 * The heap is that of the latest run, as far as it has come.
 * `size` picks among the members that begin at one address; 0 means that it is not known.
 * A local has its name if its frame is in the backtrace of one of the run's threads. */
#define WHOLE_OBJECT SIZE_MAX /* as a size: the largest part that begins there */
const char *symbols_variable(const struct run_result *run, uintptr_t address, size_t size);
/* Whether the address lies in a variable of static storage that the source names. */
bool symbols_is_global(const struct run_result *run, uintptr_t address);
/* As symbols_variable, for the caller to g_free, where there may be no end of addresses. */
char *symbols_variable_new(const struct run_result *run, uintptr_t address, size_t size);
/* A value as that variable's type shows it: "-1", "true", "READY", "&table". For the caller to
 * g_free; NULL for a size of 0 or above 8. */
char *symbols_value_new(const struct run_result *run, uintptr_t address, size_t size,
                        uint64_t value);

/* The code of a function ("ring_pop", "Pool::run") or a line ("ring.c:120"), inlined copies
 * included, as sorted ranges for the caller to g_free. Gives 0 if the file has no such place. */
uint32_t symbols_find_code(const char *image_path, const char *place, struct code_range **ranges);
/* The names of the file's functions, ending with NULL, for "did you mean". */
const char *const *symbols_function_names(const char *image_path);

#endif
