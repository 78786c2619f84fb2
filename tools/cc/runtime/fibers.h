/* Offsets in glibc's ucontext_t for x86-64, for fibers.S. */
#define CONTEXT_R12 72
#define CONTEXT_R13 80
#define CONTEXT_R14 88
#define CONTEXT_R15 96
#define CONTEXT_RBP 120
#define CONTEXT_RBX 128
#define CONTEXT_RSP 160
#define CONTEXT_RIP 168
#define CONTEXT_FLOATING_POINTER 224
#define CONTEXT_MASK 296
#define CONTEXT_FLOATING 424
#define CONTEXT_MXCSR 448
