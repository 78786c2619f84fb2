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

/* From C23 on, "0b" begins a binary number. Gives what follows it, or NULL for any other text. */
static const char *binary_digits(const char *text, int base, bool *negative)
{
    text += strspn(text, " \t\n\v\f\r");
    *negative = *text == '-';
    text += *text == '-' || *text == '+';
    return (base == 0 || base == 2) && text[0] == '0' && (text[1] == 'b' || text[1] == 'B') &&
                   (text[2] == '0' || text[2] == '1')
               ? text + 2
               : NULL;
}

static unsigned long c23_strtoul(const char *text, char **end, int base)
{
    bool negative = false;
    const char *digits = binary_digits(text, base, &negative);
    if (!digits)
        return sim_strtoul(text, end, base);
    unsigned long value = sim_strtoul(digits, end, 2);
    bool overflowed = strspn(digits + strspn(digits, "0"), "01") > 8 * sizeof value;
    return negative && !overflowed ? -value : value;
}

static long c23_strtol(const char *text, char **end, int base)
{
    bool negative = false;
    const char *digits = binary_digits(text, base, &negative);
    if (!digits)
        return sim_strtol(text, end, base);
    unsigned long value = sim_strtoul(digits, end, 2);
    unsigned long most = (unsigned long)LONG_MAX + negative;
    if (value > most)
        fail_with(ERANGE);
    return (long)(negative ? -MIN(value, most) : MIN(value, most));
}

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
    IMPORT_AS("strtol strtoll strtoimax strtoq strtol_l strtoll_l", sim_strtol, GATE_VALUE),
    IMPORT_AS("strtoul strtoull strtoumax strtouq strtoul_l strtoull_l", sim_strtoul, GATE_VALUE),
    IMPORT_AS("__isoc23_strtol __isoc23_strtoll __isoc23_strtoimax __isoc23_strtol_l "
              "__isoc23_strtoll_l",
              c23_strtol, GATE_VALUE),
    IMPORT_AS("__isoc23_strtoul __isoc23_strtoull __isoc23_strtoumax __isoc23_strtoul_l "
              "__isoc23_strtoull_l",
              c23_strtoul, GATE_VALUE),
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
