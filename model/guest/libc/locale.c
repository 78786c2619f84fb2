/* The "C" locale, which is the only one, with its tables copied to where guests may see them. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <sys/mman.h>
#include <wchar.h>
#include <wctype.h>

/* Tables are indexed from -128 to 255. */
enum { TABLE_LEAD = 128, TABLE_SIZE = 384 };

struct constants {
    struct __locale_struct locale;
    unsigned short classes[TABLE_SIZE];
    int32_t lower[TABLE_SIZE], upper[TABLE_SIZE];
    struct lconv conventions;
    char name[2], point[2], empty[1], zone[4];
};
_Static_assert(sizeof(struct constants) <= CONSTANTS_BYTES / 2, "must fit");

static struct constants *const constants = (struct constants *)SPACE_CONSTANTS;

static locale_t host_c_locale(void)
{
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_ALL_MASK, "C", NULL);
    return locale;
}

void locale_fill_constants(void)
{
    locale_t real = host_c_locale();
    char *empty = constants->empty;
    *constants =
        (struct constants){.locale = {.__ctype_b = constants->classes + TABLE_LEAD,
                                      .__ctype_tolower = constants->lower + TABLE_LEAD,
                                      .__ctype_toupper = constants->upper + TABLE_LEAD},
                           .conventions = {constants->point, empty, empty, empty, empty, empty,
                                           empty, empty, empty, .negative_sign = empty},
                           .name = "C",
                           .point = ".",
                           .zone = "UTC"};
    size_t numbers = offsetof(struct lconv, int_frac_digits);
    memset((char *)&constants->conventions + numbers, CHAR_MAX, sizeof(struct lconv) - numbers);
    memcpy(constants->classes, real->__ctype_b - TABLE_LEAD, sizeof constants->classes);
    memcpy(constants->lower, real->__ctype_tolower - TABLE_LEAD, sizeof constants->lower);
    memcpy(constants->upper, real->__ctype_toupper - TABLE_LEAD, sizeof constants->upper);
    *libc_constants() = (struct libc_constants){.loopback_address = IN6ADDR_LOOPBACK_INIT,
                                                .zone_names = {constants->zone, constants->zone}};
    (void)mprotect(constants, CONSTANTS_BYTES, PROT_READ);
}

struct constant_text {
    struct constant_text *next;
    char text[];
};

const char *libc_constant(const char *text)
{
    struct constant_text **link = &this_process()->globals->constant_texts;
    while (*link && strcmp((*link)->text, text) != 0)
        link = &(*link)->next;
    if (!*link) {
        size_t size = strlen(text) + 1;
        *link = heap_allocate(sizeof **link + size, HEAP_ALIGNMENT, BLOCK_INTERNAL, true);
        memcpy((*link)->text, text, size);
    }
    return (*link)->text;
}

const char *time_zone_name(void)
{
    return constants->zone;
}

static const void *class_table(void)
{
    return &constants->locale.__ctype_b;
}

static const void *lower_table(void)
{
    return &constants->locale.__ctype_tolower;
}

static const void *upper_table(void)
{
    return &constants->locale.__ctype_toupper;
}

static bool names_c_locale(const char *name)
{
    return !observe_string(name) || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
}

static const char *sim_setlocale(int category, const char *name)
{
    (void)category;
    return !name || names_c_locale(name) ? constants->name : NULL;
}

static locale_t the_locale(void)
{
    return &constants->locale;
}

static locale_t sim_newlocale(int categories, const char *name)
{
    (void)categories;
    if (names_c_locale(name))
        return the_locale();
    fail_with(ENOENT);
    return NULL;
}

static const struct lconv *sim_localeconv(void)
{
    return &constants->conventions;
}

static const char *sim_nl_langinfo(nl_item item)
{
    return libc_constant(nl_langinfo_l(item, host_c_locale()));
}

static size_t sim_strftime(char *text, size_t size, const char *format, const struct tm *parts)
{
    /* Only the text itself counts as written, so it is made elsewhere first. */
    observe_string(format);
    observe_read(parts, sizeof *parts);
    size_t room = MIN(size, MIB);
    char *made = g_malloc(room + 1);
    size_t length = strftime_l(made, room, format, parts, host_c_locale());
    g_free(made);
    observe_write(text, MIN(length + 1, size));
    return strftime_l(text, size, format, parts, host_c_locale());
}

static size_t sim_strxfrm(char *target, const char *source, size_t size)
{
    size_t length = observe_string(source);
    observe_write(target, MIN(length + 1, size));
    return strxfrm_l(target, source, size, host_c_locale());
}

static wint_t sim_btowc(int byte)
{
    return byte >= 0 && byte < 128 ? (wint_t)byte : WEOF;
}

static int sim_wctob(wint_t character)
{
    return character < 128 ? (int)character : EOF;
}

static size_t bytes_in_character(void)
{
    return 1;
}

/* glibc's wctype_t is an address. Ours is the class's bit in the table. */
static wctype_t sim_wctype(const char *name)
{
    static const struct {
        const char *name;
        unsigned short bit;
    } classes[] = {{"upper", _ISupper}, {"lower", _ISlower},   {"alpha", _ISalpha},
                   {"digit", _ISdigit}, {"xdigit", _ISxdigit}, {"space", _ISspace},
                   {"print", _ISprint}, {"graph", _ISgraph},   {"blank", _ISblank},
                   {"cntrl", _IScntrl}, {"punct", _ISpunct},   {"alnum", _ISalnum}};
    observe_string(name);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        if (strcmp(classes[i].name, name) == 0)
            return classes[i].bit;
    return 0;
}

static int sim_iswctype(wint_t character, wctype_t class)
{
    return character < 128 && (constants->classes[TABLE_LEAD + character] & class);
}

/* The functions for one class: isalpha_l, iswalpha and so on. */
// clang-format off
#define CLASSES(DO) DO(alnum) DO(alpha) DO(blank) DO(cntrl) DO(digit) DO(graph) DO(lower) \
                    DO(print) DO(punct) DO(space) DO(upper) DO(xdigit)
// clang-format on
#define DEFINE_TEST(class)                                                                         \
    static int is_##class(wint_t character)                                                        \
    {                                                                                              \
        return sim_iswctype(character, _IS##class);                                                \
    }
#define IMPORT_TEST(class)                                                                         \
    IMPORT_AS("isw" #class " isw" #class "_l is" #class "_l", is_##class, GATE_VALUE),
CLASSES(DEFINE_TEST)

static wint_t sim_towlower(wint_t character)
{
    return character < 128 ? (wint_t)constants->lower[TABLE_LEAD + character] : character;
}

static wint_t sim_towupper(wint_t character)
{
    return character < 128 ? (wint_t)constants->upper[TABLE_LEAD + character] : character;
}

static const char *sim_gettext(const char *message)
{
    return message;
}

static const char *sim_dgettext(const char *domain, const char *message)
{
    (void)domain;
    return message;
}

static const char *sim_ngettext(const char *one, const char *several, unsigned long count)
{
    return count == 1 ? one : several;
}

static const char *sim_dngettext(const char *domain, const char *one, const char *several,
                                 unsigned long count)
{
    (void)domain;
    return sim_ngettext(one, several, count);
}

static const char *sim_textdomain(const char *domain)
{
    const char **current = &this_process()->globals->text_domain;
    if (domain)
        *current = observe_string(domain) ? libc_constant(domain) : NULL;
    return *current ? *current : libc_constant("messages");
}

/* The "C" locale reads no catalogue from the folder. */
static const char *sim_bindtextdomain(const char *domain, const char *folder)
{
    (void)domain;
    if (!folder)
        stop_unsupported("bindtextdomain without a folder");
    observe_string(folder);
    return libc_constant(folder);
}

const struct import locale_imports[] = {
    IMPORT_AS("__ctype_b_loc", class_table, GATE_VALUE),
    IMPORT_AS("__ctype_tolower_loc", lower_table, GATE_VALUE),
    IMPORT_AS("__ctype_toupper_loc", upper_table, GATE_VALUE),
    IMPORT_AS("__ctype_get_mb_cur_max", bytes_in_character, GATE_VALUE),
    IMPORT(setlocale),
    IMPORT_AS("newlocale __newlocale", sim_newlocale, GATE_VALUE),
    IMPORT_AS("duplocale __duplocale uselocale __uselocale", the_locale, GATE_VALUE),
    IMPORT_AS("freelocale __freelocale", the_locale, GATE_VOID),
    IMPORT(localeconv),
    IMPORT_AS("nl_langinfo nl_langinfo_l __nl_langinfo_l", sim_nl_langinfo, GATE_VALUE),
    IMPORT_AS("strftime strftime_l __strftime_l", sim_strftime, GATE_VALUE),
    IMPORT_AS("strxfrm __strxfrm_l", sim_strxfrm, GATE_VALUE),
    IMPORT(btowc),
    IMPORT(wctob),
    IMPORT_AS("wctype wctype_l __wctype_l", sim_wctype, GATE_VALUE),
    IMPORT_AS("iswctype iswctype_l __iswctype_l", sim_iswctype, GATE_VALUE),
    CLASSES(IMPORT_TEST)
        IMPORT_AS("towlower towlower_l tolower_l __towlower_l", sim_towlower, GATE_VALUE),
    IMPORT_AS("towupper towupper_l toupper_l __towupper_l", sim_towupper, GATE_VALUE),
    IMPORT(gettext),
    IMPORT_AS("dgettext dcgettext", sim_dgettext, GATE_VALUE),
    IMPORT(ngettext),
    IMPORT_AS("dngettext dcngettext", sim_dngettext, GATE_VALUE),
    IMPORT(textdomain),
    IMPORT(bindtextdomain),
    {0},
};
