/* The compiler flags that make code a guest. Our own build recompiles its guests when this file
 * changes. Each list ends with NULL. */
#ifndef A5DES_CC_FLAGS_H
#define A5DES_CC_FLAGS_H

#include <stddef.h>

/* The user's flags follow these and so can undo them, as -fno-sanitize=thread does. */
static const char *const default_flags[] = {"-fsanitize=thread", "-D__A5DES__=1", "-pthread", NULL};

static const char *const forced_flags[] = {
    "-g", "-fPIC", "-fno-plt", "-fno-semantic-interposition", "-fno-lto",
    /* Stacks are walked by frame pointers, and a tail call would hide its caller's line. */
    "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-fno-optimize-sibling-calls",
    /* A memcpy that the compiler expands gets no hook. */
    "-fno-builtin", "-U_FORTIFY_SOURCE",
    /* The canary is the host's, and differs from run to run. */
    "-fno-stack-protector",
    /* Our assembler knows a compiler's output by its .ident. */
    "-fident", NULL};

/* Options of our own assembler (assembler/main.c): see struct coverage. */
#define ASSEMBLER_UNOBSERVED "--a5des-unobserved"
#define ASSEMBLER_RUNTIME "--a5des-runtime"

static const char *const unobserved_flags[] = {"-include", "a5des-unobserved.h",
                                               "-Wa," ASSEMBLER_UNOBSERVED, NULL};

static const char *const gcc_flags[] = {
    "--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0", "-Wno-tsan",
    "-mstringop-strategy=libcall",
    /* Merging or splitting code would report a step at another step's line. */
    "-fno-ipa-icf", "-fno-crossjumping", "-fno-tree-tail-merge", "-fno-partial-inlining", NULL};

static const char *const clang_flags[] = {
    "-mllvm", "-tsan-distinguish-volatile=1", "-mllvm", "-tsan-instrument-read-before-write=1",
    "-fno-sanitize-thread-func-entry-exit", "-fno-sanitize-link-runtime", "-Qunused-arguments",
    /* Calls that it merges, such as two of abort, have no line at all. */
    "-mllvm", "-enable-tail-merge=false",
    /* Its output must pass through our assembler. */
    "-fno-integrated-as",
    /* GNU as warns of the way that clang writes its access to thread-locals. */
    "-Wa,--no-warn", NULL};

#endif
