/* A scenario file (docs/scenarios.md), read for one set of parameter values. */
#ifndef A5DES_INPUT_SCENARIO_SCENARIO_H
#define A5DES_INPUT_SCENARIO_SCENARIO_H

#include "engine/engine.h"
#include "input/platform/platform.h"
#include "support/values.h"

#include <glib.h>

enum { SCENARIO_FORMAT_VERSION = 1 };

/* Every `const char *const *` here ends with NULL, and is never NULL itself. */

struct scenario_parameter {
    const char *name;
    const char *value;         /* for this reading; one of `values` as it is spelt there */
    const char *default_value; /* the file's */
    const char *description;   /* or "" */
    const char *const *values; /* the allowed ones; none for any */
    const char *min, *max;     /* or NULL */
};

/* A guest file, or how to build one. Equal ones are listed once. Paths are ready to open. */
struct scenario_guest {
    struct place place;
    const char *name;    /* its file as the scenario wrote it, or "runtime", or "runtime-FAULT" */
    const char *library; /* a built guest; NULL if it is to be built from `sources` or `patch` */
    const char *const *sources, *const *flags;
    bool is_runtime;   /* with `sources`, those are an orchestration to link with the runtime */
    const char *fault; /* the runtime's: a shipped one's name, a file as it was written, or NULL */
    const char *patch; /* the path of that file, or NULL */
};

/* Starts the path at which guests see a library that their scenario builds. It is on no disk. */
#define SCENARIO_LIBRARY_PREFIX "/a5des-"

/* A shared library to build, which guests find at `path`. Equal ones are listed once. */
struct scenario_library {
    struct scenario_guest build;
    const char *path;
};

struct scenario_process {
    struct process_spec spec;       /* complete but for `program` */
    uint32_t guest;                 /* index into scenario.guests */
    const char *const *argv;        /* from argv[0] */
    const char *const *environment; /* "NAME=VALUE" */
    const char *input_path;         /* of its standard input, ready to open; or NULL */
    GBytes *workload; /* a written <workload>, for the input WORKLOAD_INPUT; or NULL */
};

struct scenario_case {
    const char *name;
    uint32_t copies;
    const struct scenario_process *processes;
    uint32_t process_count;
};

struct scenario_point {
    const char *thread;   /* fnmatch pattern, or NULL for any */
    const char *location; /* "function" or "file.c:12"; NULL for none */
};

struct scenario_pause {
    struct place place;
    struct scenario_point at, until;
    uint32_t occurrence; /* as in pause_spec */
    int64_t duration_ns;
};

/* How to run. A zero field says nothing: the command line wins, then <expect>, then the rest. */
enum races { RACES_DEFAULT, RACES_ON, RACES_OFF, RACES_REPORT };
enum spurious { SPURIOUS_DEFAULT, SPURIOUS_ON, SPURIOUS_OFF };

enum { BOUND_ZERO = -1, PREEMPTIONS_MAX = 1000, LOOP_TURNS_MAX = 100 };
#define LATENESS_SPANS RANGE(0, INT64_C(3600000000000))
struct run_settings {
    const char *strategy;
    enum memory_model memory;
    enum races races;
    uint32_t cpus, copies;
    int64_t timeout_ns;
    uint64_t steps_max;
    enum volatile_mode volatiles;
    int64_t lateness_ns; /* BOUND_ZERO stands for 0 */
    enum spurious spurious;
    int64_t preemptions; /* BOUND_ZERO stands for 0 */
    uint32_t turns;
    /* A path that is ready to open, and the file's text once it has been read. */
    const char *suppressions, *suppressions_text;
};

/* As options and attributes spell them, each from the value after its default. */
extern const char *const memory_words[], *const races_words[], *const volatile_words[],
                                                                   *const spurious_words[];

struct scenario {
    const char *path, *name, *description;
    /* The file as UTF-8, before any parameter is applied. Keep this in a replay file. */
    const char *text;
    const struct scenario_parameter *parameters;
    uint32_t parameter_count;

    /* `cpus` belongs to the scenario's own platform: drop it along with that. No `copies`. */
    struct run_settings defaults;
    uint32_t max_parallel;
    int64_t case_timeout_ns;

    const struct scenario_guest *guests;
    uint32_t guest_count;
    const struct scenario_library *libraries;
    uint32_t library_count;
    const struct scenario_case *cases;
    uint32_t case_count;
    const struct load_spec *loads;
    uint32_t load_count;
    const struct scenario_pause *pauses;
    uint32_t pause_count;
    const struct expectation *expectations; /* see expectation.h */
    uint32_t expectation_count;
};

/* `name` is a path or a shipped scenario's name. `settings` are "NAME=VALUE", of which the last
 * for a name wins; the list may be NULL. All three give NULL for a problem. */
struct scenario *scenario_load(const char *name, const char *const *settings,
                               struct problem *problem);
/* Paths in the text are relative to `path`, which need not exist. */
struct scenario *scenario_parse(const char *path, const char *bytes, size_t size,
                                const char *const *settings, struct problem *problem);
/* A scenario of one process, for a TARGET that is a .so or a source file. Its `path` is in the
 * working folder, and its `text` can be parsed again like any other. */
struct scenario *scenario_for_program(const char *file, const char *const *arguments,
                                      struct problem *problem);
/* Its <program> element. */
bool append_program_element(GString *xml, const char *file, const char *const *arguments,
                            struct problem *problem);
void scenario_free(struct scenario *scenario);

/* The scenario's platform with its <set> rows applied; or else `replacement`, a path or a name,
 * as it stands. Checks that it has the hosts that the scenario names. */
struct platform_file *scenario_platform(const struct scenario *scenario, const char *replacement,
                                        struct problem *problem);

/* How a scenario writes this attribute of <runtime> or <workload>, if it is no keyword. */
struct host_option;
enum value_type host_option_value_type(const struct host_option *option);

#endif
