/* `a5des cc` includes this in each file that it compiles with -fno-sanitize=thread. It sends the
 * file's calls of memcpy and its kin, the compiler's own too, to versions that are not steps. */
#if !defined(A5DES_UNOBSERVED_H) && !defined(__ASSEMBLER__)
#define A5DES_UNOBSERVED_H

#ifndef A5DES_UNOBSERVED
#define A5DES_UNOBSERVED(name) __asm__(".set " #name ", __a5des_unobserved_" #name);
#endif

A5DES_UNOBSERVED(memcpy)
A5DES_UNOBSERVED(memmove)
A5DES_UNOBSERVED(memset)
A5DES_UNOBSERVED(memcmp)
A5DES_UNOBSERVED(memchr)
A5DES_UNOBSERVED(strlen)
A5DES_UNOBSERVED(strcmp)
A5DES_UNOBSERVED(strncmp)
A5DES_UNOBSERVED(strcpy)
A5DES_UNOBSERVED(strncpy)
A5DES_UNOBSERVED(strchr)
A5DES_UNOBSERVED(snprintf)
A5DES_UNOBSERVED(vsnprintf)
A5DES_UNOBSERVED(realloc)
A5DES_UNOBSERVED(free)

#endif
