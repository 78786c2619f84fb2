/* The build puts this before each unobserved file of a runtime guest.
 *
 * A guest's memcpy and memset are steps, and the compiler calls them to copy and clear structures.
 * These two, local to the file, take their place, so that the file really has no steps. */
#ifndef A5DES_PORT_SIM_UNOBSERVED_H
#define A5DES_PORT_SIM_UNOBSERVED_H

__asm__(".pushsection .text\n"
        "memcpy:\n"
        "    mov %rdi, %rax\n"
        "    mov %rdx, %rcx\n"
        "    rep movsb\n"
        "    ret\n"
        "memset:\n"
        "    mov %rdi, %r8\n"
        "    mov %esi, %eax\n"
        "    mov %rdx, %rcx\n"
        "    rep stosb\n"
        "    mov %r8, %rax\n"
        "    ret\n"
        ".popsection");

#endif
