/* Functions of the real C library that guests may call: each depends on its arguments alone, keeps
 * no state and gives no address of its own. Only those for unobserved code
 * touch memory. */
#include "guest/abi.h"
#include "guest/libc/calls.h"

#include <math.h>

#define PURE(names) IMPORT_AS(names, NULL, GATE_VALUE)
/* A long double is passed on the stack. */
#define MATHEMATICAL(name) PURE(#name " " #name "f"), IMPORT_AS(#name "l", NULL, GATE_VARIADIC)
#define UNOBSERVED(name) PURE(GUEST_UNOBSERVED_PREFIX #name)

#define FALLIBLE(name)                                                                             \
    IMPORT_AS(#name " " #name "f", passing_errno, GATE_VALUE),                                     \
        IMPORT_AS(#name "l", passing_errno_long, GATE_VARIADIC)

/* Each stands for many functions. Their arguments arrive in the same registers, whichever they
 * are, and a float passes through in the place of a double. */
static double passing_errno(double first, double second, long whole)
{
    engine_function function = import_called_in_c_library();
    errno = 0;
    double result = ((double (*)(double, double, long))function)(first, second, whole);
    if (errno)
        fail_with(errno);
    return result;
}

static long double passing_errno_long(long double first, long double second, long whole)
{
    engine_function function = import_called_in_c_library();
    errno = 0;
    long double result =
        ((long double (*)(long double, long double, long))function)(first, second, whole);
    if (errno)
        fail_with(errno);
    return result;
}

static double log_gamma(double number)
{
    double result = passing_errno(number, 0, 0);
    this_process()->globals->gamma_sign = signgam;
    return result;
}

static long double log_gamma_long(long double number)
{
    long double result = passing_errno_long(number, 0, 0);
    this_process()->globals->gamma_sign = signgam;
    return result;
}

const struct import pure_imports[] = {
    // clang-format off
    MATHEMATICAL(asinh), MATHEMATICAL(atan), MATHEMATICAL(cbrt), MATHEMATICAL(ceil),
    MATHEMATICAL(copysign), MATHEMATICAL(fabs), MATHEMATICAL(floor), MATHEMATICAL(fma),
    MATHEMATICAL(fmax), MATHEMATICAL(fmin), MATHEMATICAL(ilogb), MATHEMATICAL(llrint),
    MATHEMATICAL(llround), MATHEMATICAL(lrint), MATHEMATICAL(lround), MATHEMATICAL(nearbyint),
    MATHEMATICAL(rint), MATHEMATICAL(round), MATHEMATICAL(tanh), MATHEMATICAL(trunc),
    MATHEMATICAL(isnan), MATHEMATICAL(isinf), MATHEMATICAL(finite), MATHEMATICAL(__fpclassify),
    MATHEMATICAL(cabs), MATHEMATICAL(carg), MATHEMATICAL(__isnan), MATHEMATICAL(__isinf),
    MATHEMATICAL(__finite), MATHEMATICAL(__signbit), MATHEMATICAL(roundeven),
    FALLIBLE(acos), FALLIBLE(acosh), FALLIBLE(asin), FALLIBLE(atanh), FALLIBLE(cos),
    FALLIBLE(cosh), FALLIBLE(erfc), FALLIBLE(exp), FALLIBLE(exp2), FALLIBLE(exp10),
    FALLIBLE(expm1), FALLIBLE(fdim), FALLIBLE(fmod), FALLIBLE(hypot), FALLIBLE(ldexp),
    FALLIBLE(log), FALLIBLE(log10), FALLIBLE(log1p), FALLIBLE(log2), FALLIBLE(logb),
    FALLIBLE(nextafter), FALLIBLE(pow), FALLIBLE(remainder), FALLIBLE(scalbln), FALLIBLE(scalbn),
    FALLIBLE(sin), FALLIBLE(sinh), FALLIBLE(sqrt), FALLIBLE(tan), FALLIBLE(tgamma),
    FALLIBLE(atan2), FALLIBLE(erf), FALLIBLE(j0), FALLIBLE(j1), FALLIBLE(y0),
    FALLIBLE(y1),
    // clang-format on
    IMPORT_AS("lgamma lgammaf", log_gamma, GATE_VALUE),
    IMPORT_AS("lgammal", log_gamma_long, GATE_VARIADIC),
    PURE("cexp cexpf clog clogf cpow cpowf csqrt csqrtf creal crealf cimag cimagf conj conjf"),
    PURE("abs labs llabs imaxabs div ffs ffsl ffsll difftime"),
    IMPORT_AS("ldiv lldiv imaxdiv", NULL, GATE_PAIR),
    PURE("htonl htons ntohl ntohs pthread_equal thrd_equal gnu_dev_major gnu_dev_minor "
         "gnu_dev_makedev"),
    PURE("isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace "
         "isupper isxdigit tolower toupper toascii"),
    UNOBSERVED(memcpy),
    UNOBSERVED(memmove),
    UNOBSERVED(memset),
    UNOBSERVED(memcmp),
    UNOBSERVED(memchr),
    UNOBSERVED(strlen),
    UNOBSERVED(strcmp),
    UNOBSERVED(strncmp),
    UNOBSERVED(strcpy),
    UNOBSERVED(strncpy),
    UNOBSERVED(strchr),
    UNOBSERVED(vsnprintf),
    IMPORT_AS(GUEST_UNOBSERVED_PREFIX "snprintf", NULL, GATE_VARIADIC),
    {0},
};
