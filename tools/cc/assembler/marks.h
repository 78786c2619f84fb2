/* Puts a mark (guest/instruction_abi.h) before each instruction that must be a step and has no hook
 * of the compiler's: those of inline assembly, of assembly files, of intrinsics, and of functions
 * that were compiled without hooks. */
#ifndef A5DES_CC_ASSEMBLER_MARKS_H
#define A5DES_CC_ASSEMBLER_MARKS_H

#include <stdbool.h>

/* The text with its marks, line for line, for g_free; or NULL if it needs none. An unobserved file
 * gets only those that keep the real machine out of a run. */
char *marks_insert(const char *text, bool unobserved);

#endif
