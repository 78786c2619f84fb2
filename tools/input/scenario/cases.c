/* <case> elements, as lists of processes and the guests that those run. */
#include "cc/cc.h"
#include "input/scenario/reading.h"
#include "support/paths.h"
#include "workload/workload.h"

#include <stdlib.h>
#include <string.h>

static const char *const NO_WORDS[] = {NULL};
#define PATH_FLAGS NAMES("-I", "-isystem", "-iquote", "-include", "-L")
#define PROCESS_COUNTS RANGE(0, ENGINE_PROCESSES_MAX)

static char *keep_path(struct reading *reading, const char *written)
{
    g_autofree char *path = path_beside(reading->scenario.path, written);
    return xml_keep(reading->document, path);
}

static char *read_path(struct reading *reading, const struct xml_element *element)
{
    return keep_path(reading, read_reference(reading, element, "file", REFERS_TO_FILE));
}

static void resolve_flag_paths(struct reading *reading, GPtrArray *flags)
{
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        if (g_strv_contains(PATH_FLAGS, flag) && i + 1 < flags->len) {
            i++;
            flags->pdata[i] = keep_path(reading, flags->pdata[i]);
        } else if (g_str_has_prefix(flag, "-I") || g_str_has_prefix(flag, "-L")) {
            flags->pdata[i] = keep_printf(reading, "%.2s%s", flag, keep_path(reading, flag + 2));
        }
    }
}

/* From a <program>, a <library> or an <orchestration>. */
static bool read_guest_files(struct reading *reading, const struct xml_element *element,
                             struct scenario_guest *guest)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new(), flags = g_ptr_array_new();

    guest->place = xml_place(element, "file");
    guest->name = xml_string(element, "file");
    g_ptr_array_add(sources, read_path(reading, element));
    XML_FOR_EACH (child, element)
        if (xml_is(child, "source"))
            g_ptr_array_add(sources, read_path(reading, child));
    if (!read_words(reading, element, "flags", flags))
        return false;
    resolve_flag_paths(reading, flags);

    if (cc_is_source(guest->name)) {
        guest->sources = keep_list(reading, sources);
        guest->flags = keep_list(reading, flags);
        return true;
    }
    guest->library = sources->pdata[0];
    if (sources->len == 1 && flags->len == 0 && !guest->fault)
        return true;
    problem_set(reading->problem, guest->place, "\"%s\" is not a C or C++ source", guest->name);
    return problem_remedy(reading->problem, "name a source; a built guest takes no %s",
                          guest->fault ? "fault" : "flags and no <source>");
}

static uint32_t add_guest(struct reading *reading, const struct scenario_guest *guest)
{
    g_autofree char *sources = g_strjoinv(RANK_MARK, (char **)guest->sources);
    g_autofree char *flags = g_strjoinv(RANK_MARK, (char **)guest->flags);
    char *key = g_strjoin(RANK_MARK RANK_MARK, guest->library ? guest->library : "", sources, flags,
                          guest->is_runtime ? "runtime" : "", guest->fault, NULL);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(reading->guest_indices, key));

    if (number == 0)
        number = g_array_append_vals(reading->guests, guest, 1)->len;
    g_hash_table_replace(reading->guest_indices, key, GUINT_TO_POINTER(number));
    return number - 1;
}

static bool refuse_process_count(struct reading *reading, struct place place)
{
    problem_set(reading->problem, place, "more than %s processes",
                format_count(ENGINE_PROCESSES_MAX).text);
    return problem_remedy(reading->problem, "that is the limit; use fewer copies or devices");
}

static bool read_parent(struct reading *reading, const struct xml_element *program,
                        const GArray *earlier, int32_t *parent)
{
    const char *name = xml_string(program, "parent");
    *parent = -1;
    if (!name)
        return true;

    g_autofree const char **names = g_new0(const char *, earlier->len + 1);
    for (guint i = 0; i < earlier->len; i++) {
        names[i] = g_array_index(earlier, struct scenario_process, i).spec.name;
        if (strcmp(names[i], name) == 0) {
            *parent = (int32_t)i;
            return true;
        }
    }
    problem_unknown(reading->problem, NOWHERE, "process", name, names);
    if (earlier->len == 0)
        problem_remedy(reading->problem, "put the parent's <program> first");
    return xml_blame(program, "parent", reading->problem);
}

static bool add_variable(struct reading *reading, const struct xml_element *element,
                         const char *name, const char *value, GPtrArray *environment)
{
    if (name[0] == '\0' || strchr(name, '=')) {
        problem_set(reading->problem, element->place, "\"%s\" cannot name a variable", name);
        return problem_remedy(reading->problem, "write %s",
                              xml_is(element, "env") ? "<env name=\"NAME\" value=\"VALUE\"/>"
                                                     : "env=\"NAME\"");
    }
    g_ptr_array_add(environment, keep_printf(reading, "%s=%s", name, value));
    return true;
}

/* Guests see the path, so it follows from the scenario's text and not from where that lies. */
static const char *library_path(struct reading *reading, const struct xml_element *element)
{
    const char *file = xml_string(element, "file"), *flags = xml_string(element, "flags");
    g_autoptr(GString) words = g_string_new(flags);
    g_string_append_printf(words, "\n%s", file);
    XML_FOR_EACH (source, element)
        g_string_append_printf(words, "\n%s", xml_string(source, "file"));
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, words->str, -1);
    return keep_printf(reading, SCENARIO_LIBRARY_PREFIX "%.8s/lib%s.so", sum,
                       keep_stem(reading, file));
}

static bool add_library(struct reading *reading, const struct xml_element *element,
                        GPtrArray *environment)
{
    struct scenario_library library = {.path = library_path(reading, element)};
    if (!cc_is_source(xml_string(element, "file"))) {
        problem_set(reading->problem, xml_place(element, "file"), "\"%s\" is not a C or C++ source",
                    xml_string(element, "file"));
        return problem_remedy(reading->problem, "a guest can open a built library where it lies");
    }
    if (!read_guest_files(reading, element, &library.build))
        return false;
    bool is_listed = false;
    for (guint i = 0; i < reading->libraries->len; i++)
        is_listed |= strcmp(g_array_index(reading->libraries, struct scenario_library, i).path,
                            library.path) == 0;
    if (!is_listed)
        g_array_append_val(reading->libraries, library);
    return add_variable(reading, element, xml_string(element, "env"), library.path, environment);
}

static bool read_command(struct reading *reading, const struct xml_element *program,
                         struct scenario_process *process)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new(), environment = g_ptr_array_new();

    g_ptr_array_add(argv, (char *)keep_stem(reading, xml_string(program, "file")));
    if (!read_words(reading, program, "args", argv))
        return false;
    XML_FOR_EACH (child, program) {
        const char *name = xml_string(child, "name"), *value = xml_string(child, "value");
        if (xml_is(child, "arg"))
            g_ptr_array_add(argv, (char *)value);
        if ((xml_is(child, "env") && !add_variable(reading, child, name, value, environment)) ||
            (xml_is(child, "library") && !add_library(reading, child, environment)))
            return false;
    }
    const char *input = xml_string(program, "stdin");
    if (input && *input)
        process->input_path =
            keep_path(reading, read_reference(reading, program, "stdin", REFERS_TO_FILE));
    process->argv = keep_list(reading, argv);
    process->environment = keep_list(reading, environment);
    return true;
}

static bool add_program(struct reading *reading, const struct xml_element *element, uint32_t rank,
                        GArray *processes)
{
    const struct xml_element *program = expand_rank(reading, element, rank);
    struct scenario_guest guest = {.sources = NO_WORDS, .flags = NO_WORDS};
    struct scenario_process process = {0};
    struct process_spec *spec = &process.spec;
    struct range kill_ns = {0};

    if (!program || !read_guest_files(reading, program, &guest) ||
        !read_command(reading, program, &process) ||
        !read_parent(reading, program, processes, &spec->parent) ||
        !xml_value(program, "start-after", VALUE_DURATION, TIME_SPANS, &spec->start_after_ns,
                   reading->problem) ||
        !xml_range(program, "kill-at", VALUE_DURATION, TIME_SPANS, &kill_ns, reading->problem))
        return false;

    const char *name = xml_string(program, "name"), *written = xml_string(element, "name");
    spec->name = name ? name : process.argv[0];
    if (xml_string(program, "copies") && !(written && strstr(written, RANK_MARK)))
        spec->name = keep_printf(reading, "%s %u", spec->name, rank);
    spec->host = read_reference(reading, program, "host", REFERS_TO_HOST);
    spec->killed = xml_string(program, "kill-at") != NULL;
    spec->kill_earliest_ns = kill_ns.min;
    spec->kill_latest_ns = kill_ns.max;
    process.guest = add_guest(reading, &guest);
    g_array_append_val(processes, process);
    return true;
}

static bool add_programs(struct reading *reading, const struct xml_element *element,
                         GArray *processes)
{
    XML_FOR_EACH (program, element) {
        uint32_t copies = 1;
        if (!xml_is(program, "program"))
            continue;
        if (!xml_count(program, "copies", PROCESS_COUNTS, &copies, reading->problem))
            return false;
        if (processes->len + copies > ENGINE_PROCESSES_MAX)
            return refuse_process_count(reading, program->place);
        for (uint32_t rank = 0; rank < copies; rank++)
            if (!add_program(reading, program, rank, processes))
                return false;
    }
    return true;
}

struct runtime_elements {
    const struct xml_element *runtime, *workload, *orchestration;
};

static bool find_runtime_elements(struct reading *reading, const struct xml_element *element,
                                  struct runtime_elements *found)
{
    if (!only_child(reading, element, "runtime", &found->runtime) ||
        !only_child(reading, element, "workload", &found->workload) ||
        !only_child(reading, element, "orchestration", &found->orchestration))
        return false;
    if (found->workload && found->orchestration) {
        problem_set(reading->problem, found->orchestration->place,
                    "the case has both a <workload> and an <orchestration>");
        return problem_remedy(reading->problem, "keep one, or give each a case of its own");
    }
    if (found->workload || found->orchestration)
        return true;
    if (found->runtime) {
        problem_set(reading->problem, found->runtime->place, "the runtime has nothing to run");
        return problem_remedy(reading->problem, "add <workload name=\"vector\"/>, or another");
    }
    if (!xml_string(element, "devices"))
        return true;
    problem_set(reading->problem, xml_place(element, "devices"),
                "a case without a workload has no devices");
    return problem_remedy(reading->problem, "for several processes, use <program copies=\"N\">");
}

static bool is_from_setting(const struct scenario *scenario, const char *text)
{
    for (uint32_t i = 0; i < scenario->parameter_count; i++) {
        const struct scenario_parameter *parameter = &scenario->parameters[i];
        if (strcmp(parameter->value, text) == 0 && strcmp(parameter->default_value, text) != 0)
            return true;
    }
    return false;
}

/* A setting may come from the command line or from an <expect> row, so its file may be in the
 * working folder or beside the scenario. */
static bool find_patch(struct reading *reading, struct scenario_guest *guest)
{
    guest->patch = keep_path(reading, guest->fault);
    if (!is_from_setting(&reading->scenario, guest->fault))
        return true;
    g_autofree char *beside = realpath(guest->patch, NULL), *here = realpath(guest->fault, NULL);
    if (!beside)
        guest->patch = guest->fault;
    if (!beside || !here || strcmp(beside, here) == 0)
        return true;
    problem_set(reading->problem, guest->place, "the fault \"%s\" could be %s or %s", guest->fault,
                here, beside);
    return problem_remedy(reading->problem, "give its whole path");
}

static bool read_fault(struct reading *reading, const struct xml_element *runtime,
                       struct scenario_guest *guest)
{
    const char *fault = runtime ? xml_string(runtime, "fault") : NULL;
    if (!fault || !fault[0] || g_ascii_strcasecmp(fault, "none") == 0)
        return true;
    if (strpbrk(fault, "./")) {
        guest->fault = fault;
        return find_patch(reading, guest);
    }
    read_reference(reading, runtime, "fault", REFERS_TO_FAULT);
    g_autofree char *lower = g_ascii_strdown(fault, -1);
    guest->fault = xml_keep(reading->document, lower);
    return true;
}

static bool read_runtime_guest(struct reading *reading, const struct runtime_elements *elements,
                               uint32_t *index)
{
    struct scenario_guest guest = {.sources = NO_WORDS, .flags = NO_WORDS, .is_runtime = true};
    const struct xml_element *element = elements->runtime ? elements->runtime : elements->workload;

    guest.place = element ? element->place : NOWHERE;
    if (!read_fault(reading, elements->runtime, &guest))
        return false;
    if (elements->orchestration) {
        if (!read_guest_files(reading, elements->orchestration, &guest))
            return false;
    } else if (guest.patch) {
        guest.name = keep_printf(reading, "runtime-%s", keep_stem(reading, guest.fault));
    } else {
        guest.name = guest.fault ? keep_printf(reading, "runtime-%s", guest.fault) : "runtime";
        g_autofree char *library = installed_path("lib/a5des/guests/%s.so", guest.name);
        guest.library = xml_keep(reading->document, library);
    }
    *index = add_guest(reading, &guest);
    return true;
}

static bool add_devices(struct reading *reading, const struct xml_element *element,
                        GArray *processes)
{
    struct runtime_elements elements;
    struct scenario_process process = {.spec.parent = -1, .environment = NO_WORDS};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    uint32_t devices = 1;

    if (!find_runtime_elements(reading, element, &elements))
        return false;
    if (!elements.workload && !elements.orchestration)
        return true;
    g_ptr_array_add(argv, (char *)"runtime");
    if (!xml_count(element, "devices", RANGE(1, ENGINE_PROCESSES_MAX), &devices,
                   reading->problem) ||
        !read_runtime_arguments(reading, elements.runtime, elements.workload, argv) ||
        !read_runtime_guest(reading, &elements, &process.guest))
        return false;
    process.argv = keep_list(reading, argv);

    if (elements.workload && !xml_string(elements.workload, "name")) {
        process.workload = workload_compile(elements.workload, reading->problem);
        if (!process.workload)
            return false;
        g_ptr_array_add(reading->workloads, process.workload);
    }
    for (uint32_t device = 0; device < devices; device++) {
        process.spec.name = keep_printf(reading, "device %u", device);
        g_array_append_val(processes, process);
    }
    return true;
}

static bool read_case(struct reading *reading, const struct xml_element *element,
                      struct scenario_case *job)
{
    g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(struct scenario_process));

    *job = (struct scenario_case){.name = xml_string(element, "name"), .copies = 1};
    if (!xml_count(element, "copies", PROCESS_COUNTS, &job->copies, reading->problem) ||
        !add_devices(reading, element, processes) || !add_programs(reading, element, processes))
        return false;
    if (processes->len == 0) {
        problem_set(reading->problem, element->place, "the case runs nothing");
        return problem_remedy(reading->problem, "add a <program> or a <workload>");
    }
    reading->process_count += (uint64_t)MAX(job->copies, 1) * processes->len;
    if (reading->process_count > ENGINE_PROCESSES_MAX)
        return refuse_process_count(reading, element->place);

    job->process_count = processes->len;
    job->processes = memcpy(READING_ARRAY(reading, struct scenario_process, processes->len),
                            processes->data, processes->len * sizeof *job->processes);
    return true;
}

bool read_cases(struct reading *reading, const struct xml_element *runner)
{
    struct scenario *scenario = &reading->scenario;
    uint32_t written = count_children(runner, "case");
    struct scenario_case *cases =
        READING_ARRAY(reading, struct scenario_case, MIN(written, ENGINE_PROCESSES_MAX + 1));

    XML_FOR_EACH (element, runner) {
        struct scenario_case *job = &cases[scenario->case_count];
        if (!read_case(reading, element, job))
            return false;
        if (!job->name)
            job->name = written == 1 ? scenario->name
                                     : keep_printf(reading, "case %u", scenario->case_count + 1);
        scenario->case_count += job->copies > 0;
    }
    scenario->cases = cases;
    scenario->guests = (const struct scenario_guest *)(void *)reading->guests->data;
    scenario->guest_count = reading->guests->len;
    scenario->libraries = (const struct scenario_library *)(void *)reading->libraries->data;
    scenario->library_count = reading->libraries->len;
    if (scenario->case_count > 0)
        return true;
    problem_set(reading->problem, runner->place, "the runner has no case to run");
    return problem_remedy(reading->problem, "add a <case>, with at least one copy");
}
