/* What ELF and DWARF call things on x86-64. */
#ifndef A5DES_ENGINE_ARCH_X86_64_ELF_NUMBERS_H
#define A5DES_ENGINE_ARCH_X86_64_ELF_NUMBERS_H

#include <elf.h>

#define MACHINE_NAME "x86-64"
/* Where ld.so looks last. */
#define SYSTEM_LIBRARY_FOLDERS                                                                     \
    "/usr/local/lib:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/"  \
    "lib"

enum { ELF_MACHINE = EM_X86_64 };

/* Above a frame pointer lie the caller's, and the return address. */
enum { FRAME_REGISTER = 6, STACK_REGISTER = 7, FRAME_TO_CALLER_BYTES = 16 };

enum relocation_kind {
    RELOCATION_NONE,
    RELOCATION_BASE,       /* the module's base, plus the addend */
    RELOCATION_ADDRESS,    /* a symbol's address, plus the addend */
    RELOCATION_TLS_MODULE, /* which module's thread-locals hold a symbol */
    RELOCATION_TLS_OFFSET, /* and where among them */
    RELOCATION_TLS_FIXED,  /* an offset from the real thread's pointer */
    RELOCATION_CHOSEN_BY_CPU,
    RELOCATION_UNKNOWN,
};

static inline enum relocation_kind relocation_kind(const Elf64_Rela *relocation)
{
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_NONE:
        return RELOCATION_NONE;
    case R_X86_64_RELATIVE:
        return RELOCATION_BASE;
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        return RELOCATION_ADDRESS;
    case R_X86_64_DTPMOD64:
        return RELOCATION_TLS_MODULE;
    case R_X86_64_DTPOFF64:
        return RELOCATION_TLS_OFFSET;
    case R_X86_64_TPOFF64:
        return RELOCATION_TLS_FIXED;
    case R_X86_64_IRELATIVE:
        return RELOCATION_CHOSEN_BY_CPU;
    default:
        return RELOCATION_UNKNOWN;
    }
}

#endif
