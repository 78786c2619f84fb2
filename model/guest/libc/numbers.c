/* Parsing numbers, and the mathematical functions that give a result through a pointer. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <math.h>

/* A parser reads one character beyond its number. A range error goes to the guest's own errno. */
#define PARSER(type, name, parameters, arguments)                                                  \
    static type sim_##name parameters                                                              \
    {                                                                                              \
        char *stop = (char *)text;                                                                 \
        (void)name arguments;                                                                      \
        observe_read(text, (size_t)(stop - text) + 1);                                             \
        errno = 0;                                                                                 \
        type value = name arguments;                                                               \
        if (errno)                                                                                 \
            fail_with(errno);                                                                      \
        if (end)                                                                                   \
            OBSERVED_STORE(end, stop);                                                             \
        return value;                                                                              \
    }

PARSER(long, strtol, (const char *text, char **end, int base), (text, &stop, base))
PARSER(unsigned long, strtoul, (const char *text, char **end, int base), (text, &stop, base))
PARSER(float, strtof, (const char *text, char **end), (text, &stop))
PARSER(double, strtod, (const char *text, char **end), (text, &stop))
PARSER(long double, strtold, (const char *text, char **end), (text, &stop))

static long sim_atol(const char *text)
{
    return sim_strtol(text, NULL, 10);
}

static double sim_atof(const char *text)
{
    return sim_strtod(text, NULL);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type.
#define WITH_POINTERS(real, suffix)                                                                \
    static real sim_frexp##suffix(real number, int *exponent)                                      \
    {                                                                                              \
        observe_write(exponent, sizeof *exponent);                                                 \
        return frexp##suffix(number, exponent);                                                    \
    }                                                                                              \
    static real sim_modf##suffix(real number, real *whole)                                         \
    {                                                                                              \
        observe_write(whole, sizeof *whole);                                                       \
        return modf##suffix(number, whole);                                                        \
    }                                                                                              \
    static real sim_remquo##suffix(real dividend, real divisor, int *quotient)                     \
    {                                                                                              \
        observe_write(quotient, sizeof *quotient);                                                 \
        return remquo##suffix(dividend, divisor, quotient);                                        \
    }                                                                                              \
    static void sim_sincos##suffix(real angle, real *sine, real *cosine)                           \
    {                                                                                              \
        real results[2];                                                                           \
        sincos##suffix(angle, &results[0], &results[1]);                                           \
        OBSERVED_STORE(sine, results[0]);                                                          \
        OBSERVED_STORE(cosine, results[1]);                                                        \
    }                                                                                              \
    static real sim_nan##suffix(const char *payload)                                               \
    {                                                                                              \
        observe_string(payload);                                                                   \
        return nan##suffix(payload);                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

WITH_POINTERS(float, f)
WITH_POINTERS(double, )
WITH_POINTERS(long double, l)

/* A long double is passed on the stack. */
#define IN_EACH_PRECISION(name) IMPORT(name), IMPORT(name##f), IMPORT_VARIADIC(name##l)

const struct import number_imports[] = {
    IMPORT_AS("strtol strtoll strtoimax __isoc23_strtol __isoc23_strtoll __isoc23_strtoimax",
              sim_strtol, GATE_VALUE),
    IMPORT_AS("strtoul strtoull strtoumax __isoc23_strtoul __isoc23_strtoull __isoc23_strtoumax",
              sim_strtoul, GATE_VALUE),
    IMPORT_AS("strtof strtof_l __strtof_l", sim_strtof, GATE_VALUE),
    IMPORT_AS("strtod strtod_l __strtod_l", sim_strtod, GATE_VALUE),
    IMPORT_AS("strtold strtold_l", sim_strtold, GATE_VALUE),
    IMPORT_AS("atoi atol atoll", sim_atol, GATE_VALUE),
    IMPORT(atof),
    IN_EACH_PRECISION(frexp),
    IN_EACH_PRECISION(modf),
    IN_EACH_PRECISION(remquo),
    IN_EACH_PRECISION(nan),
    IMPORT_VOID(sincos),
    IMPORT_VOID(sincosf),
    IMPORT_VARIADIC(sincosl),
    {0},
};
