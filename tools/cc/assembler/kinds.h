/* What a statement may do, as far as its text shows. The simulator decodes the instruction itself,
 * so a guess that says too much costs only time. */
#ifndef A5DES_CC_ASSEMBLER_KINDS_H
#define A5DES_CC_ASSEMBLER_KINDS_H

#include "cc/assembler/statements.h"

enum statement_kind {
    KIND_OTHER,
    KIND_PREFIX,       /* belongs to the next statement, as in "lock; incl (%rdi)" */
    KIND_STACK_ACCESS, /* through rsp */
    KIND_FRAME_ACCESS, /* through rbp */
    KIND_ACCESS,
    KIND_ORDERING, /* a fence, a pause, a locked or a non-temporal access */
    KIND_MACHINE,  /* reads the real machine, or calls its kernel */
};

enum statement_kind statement_kind(const struct statement *statement);
/* Whether it may count in a vector or floating-point register. */
bool statement_does_vector_arithmetic(const struct statement *statement);
/* Whether it is of AVX or MMX. */
bool statement_goes_beyond_sse(const struct statement *statement);

#endif
