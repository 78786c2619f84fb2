/* A guest is one file, yet users' builds make shared libraries. So beside each libNAME.so that we
 * link we leave its code as one object, libNAME.so.a5des.o, and the libraries that it needs, in
 * libNAME.so.a5des.needs. A program that links the library gets those in its place.
 * The lists that these functions give are for g_strfreev. */
#ifndef A5DES_CC_LIBRARIES_H
#define A5DES_CC_LIBRARIES_H

/* Writes the library's list of needs, and gives the arguments that build its object; or NULL if
 * the list cannot be written. `arguments` are those that linked `library`. */
char **libraries_keep(const char *library, const char *const *arguments);

/* A program's arguments, with such objects in place of their libraries. */
char **libraries_absorb(const char *const *arguments);

#endif
