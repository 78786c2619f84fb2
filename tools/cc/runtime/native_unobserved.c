/* In a native run, the unobserved versions of library functions are the functions themselves. */
#define A5DES_UNOBSERVED(name)                                                                     \
    __asm__(".pushsection .text\n"                                                                 \
            ".globl __a5des_unobserved_" #name "\n"                                                \
            ".type __a5des_unobserved_" #name ", @function\n"                                      \
            "__a5des_unobserved_" #name ": jmp " #name "@PLT\n"                                    \
            ".popsection");
#include "guest/include/a5des-unobserved.h"
