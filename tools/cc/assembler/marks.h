/* Puts a mark (guest/instruction_abi.h) before each instruction that must be a step and has no hook
 * of the compiler's: those of inline assembly, of assembly files, of intrinsics, and of functions
 * that were compiled without hooks. */
#ifndef A5DES_CC_ASSEMBLER_MARKS_H
#define A5DES_CC_ASSEMBLER_MARKS_H

#include <stdbool.h>

/* Nothing in the text says no_sanitize, so any function that calls no hook is taken for one. If it
 * is not, what gets marked is the few accesses that compilers skip, such as a result's. */
struct coverage {
    bool unobserved; /* mark only what would let the real machine into a run */
    /* The file is part of our runtime, which has no function under no_sanitize, and whose
     * unobserved atomics guard only its bookkeeping. */
    bool runtime;
};

/* The text with its marks, line for line, for g_free; or NULL if it needs none. */
char *marks_insert(const char *text, struct coverage coverage);

#endif
