/* What the parts of the scenario reader share. Strings and lists are kept in the document. */
#ifndef A5DES_INPUT_SCENARIO_READING_H
#define A5DES_INPUT_SCENARIO_READING_H

#include "input/scenario/expectation.h"
#include "support/xml/xml.h"

enum {
    PARAMETERS_MAX = 1000,
    /* Bounds on what ${...} and copies may grow into. */
    EXPANSION_BYTES_MAX = 1 << 20,
    EXPANSIONS_BYTES_MAX = 64 << 20,
    EXPANSION_DEPTH_MAX = 32,
};

/* Up to ten years, so that sums of them stay far from overflow. */
#define TIME_SPANS RANGE(0, INT64_C(3650) * 86400 * 1000000000)

/* Stands for ${rank} until a <program> is copied. XML cannot hold this character. */
#define RANK_MARK "\x01"

/* A name of something outside the scenario, to be checked when that is at hand. */
enum reference_kind { REFERS_TO_FILE, REFERS_TO_FAULT, REFERS_TO_PLATFORM, REFERS_TO_HOST };
struct reference {
    enum reference_kind kind;
    const char *name;
    struct place place;
};

struct reading {
    struct scenario scenario; /* first, so that each can be had from the other */
    struct xml_document *document;
    struct problem *problem;

    struct scenario_parameter *parameters;
    bool parameter_used[PARAMETERS_MAX];
    size_t expanded_bytes;

    const char *platform_name;
    struct place platform_place;
    struct host_setting *host_settings;
    uint32_t host_setting_count;

    GArray *guests;            /* struct scenario_guest */
    GHashTable *guest_indices; /* by all that tells guests apart */
    GArray *libraries;         /* struct scenario_library */
    GArray *references;
    GPtrArray *workloads; /* GBytes */
    uint64_t process_count;
};

/* reading.c */
#define READING_ARRAY(reading, type, count)                                                        \
    ((type *)xml_allocate((reading)->document, sizeof(type) * (count)))
char *keep_printf(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);
const char *const *keep_list(struct reading *reading, const GPtrArray *strings);
/* The file's name without its folder and its suffix. */
const char *keep_stem(struct reading *reading, const char *path);
uint32_t count_children(const struct xml_element *parent, const char *name);
/* The child of that name or NULL; a second one is a problem. */
bool only_child(struct reading *reading, const struct xml_element *parent, const char *name,
                const struct xml_element **child);
/* Appends the attribute's words, split as a shell would. */
bool read_words(struct reading *reading, const struct xml_element *element, const char *attribute,
                GPtrArray *words);
/* Gives the attribute's value, or NULL, and remembers to check it. */
const char *read_reference(struct reading *reading, const struct xml_element *element,
                           const char *attribute, enum reference_kind kind);
/* Those of the settings that the element has. */
bool read_run_settings(struct reading *reading, const struct xml_element *element,
                       struct run_settings *settings);

/* parameters.c */
bool read_parameters(struct reading *reading, const struct xml_element *root,
                     const char *const *settings);
/* Checks "NAME=VALUE" against the parameters, once the tree is expanded. */
bool check_setting(struct reading *reading, const char *setting, struct place place);
/* These two give problems with no place. */
struct scenario_parameter *find_parameter(struct reading *reading, const char *name);
bool admit_value(const struct scenario_parameter *parameter, const char **value,
                 struct problem *problem);
/* Whether these are one word in two letter cases, or one quantity in two spellings. */
bool same_value(const char *a, const char *b);

/* expand.c */
bool expand_text(struct reading *reading, const char **text);
/* Replaces each ${...} and drops the elements whose conditions do not hold. */
bool expand_tree(struct reading *reading, struct xml_element *root);
/* A copy of a <program> with this number for ${rank}. NULL for a problem. */
const struct xml_element *expand_rank(struct reading *reading, const struct xml_element *program,
                                      uint32_t rank);

/* cases.c, runtime_arguments.c and expect_rows.c */
bool read_cases(struct reading *reading, const struct xml_element *runner);
/* Either element may be NULL. */
bool read_runtime_arguments(struct reading *reading, const struct xml_element *runtime,
                            const struct xml_element *workload, GPtrArray *arguments);
bool read_expectation(struct reading *reading, const struct xml_element *element,
                      struct expectation *row);

#endif
