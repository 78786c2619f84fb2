/* Functions of the real C library that guests may call: each depends on its arguments alone, keeps
 * no state and gives no address of its own. Their errno is not seen. Only those for unobserved code
 * touch memory. */
#include "guest/abi.h"
#include "guest/loader/imports.h"

#define PURE(names) IMPORT_AS(names, NULL, GATE_VALUE)
/* A long double is passed on the stack. */
#define MATHEMATICAL(name) PURE(#name " " #name "f"), IMPORT_AS(#name "l", NULL, GATE_VARIADIC)
#define UNOBSERVED(name) PURE(GUEST_UNOBSERVED_PREFIX #name)

const struct import pure_imports[] = {
    // clang-format off
    MATHEMATICAL(acos), MATHEMATICAL(acosh), MATHEMATICAL(asin), MATHEMATICAL(asinh),
    MATHEMATICAL(atan), MATHEMATICAL(atan2), MATHEMATICAL(atanh), MATHEMATICAL(cbrt),
    MATHEMATICAL(ceil), MATHEMATICAL(copysign), MATHEMATICAL(cos), MATHEMATICAL(cosh),
    MATHEMATICAL(erf), MATHEMATICAL(erfc), MATHEMATICAL(exp), MATHEMATICAL(exp2),
    MATHEMATICAL(exp10), MATHEMATICAL(expm1), MATHEMATICAL(fabs), MATHEMATICAL(fdim),
    MATHEMATICAL(floor), MATHEMATICAL(fma), MATHEMATICAL(fmax), MATHEMATICAL(fmin),
    MATHEMATICAL(fmod), MATHEMATICAL(hypot), MATHEMATICAL(ilogb), MATHEMATICAL(ldexp),
    MATHEMATICAL(lgamma), MATHEMATICAL(llrint), MATHEMATICAL(llround), MATHEMATICAL(log),
    MATHEMATICAL(log10), MATHEMATICAL(log1p), MATHEMATICAL(log2), MATHEMATICAL(logb),
    MATHEMATICAL(lrint), MATHEMATICAL(lround), MATHEMATICAL(nearbyint), MATHEMATICAL(nextafter),
    MATHEMATICAL(pow), MATHEMATICAL(remainder), MATHEMATICAL(rint), MATHEMATICAL(round),
    MATHEMATICAL(scalbln), MATHEMATICAL(scalbn), MATHEMATICAL(sin), MATHEMATICAL(sinh),
    MATHEMATICAL(sqrt), MATHEMATICAL(tan), MATHEMATICAL(tanh), MATHEMATICAL(tgamma),
    MATHEMATICAL(trunc), MATHEMATICAL(isnan), MATHEMATICAL(isinf), MATHEMATICAL(finite),
    MATHEMATICAL(__fpclassify), MATHEMATICAL(cabs), MATHEMATICAL(carg),
    // clang-format on
    PURE("cexp cexpf clog clogf cpow cpowf csqrt csqrtf creal crealf cimag cimagf conj conjf"),
    PURE("abs labs llabs imaxabs div ffs ffsl ffsll difftime"),
    IMPORT_AS("ldiv lldiv imaxdiv", NULL, GATE_PAIR),
    PURE("htonl htons ntohl ntohs pthread_equal thrd_equal"),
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
