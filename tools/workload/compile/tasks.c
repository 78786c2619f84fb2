/* Kernels, tasks and scopes in a written workload. */
#include "host/workload.h"
#include "workload/compile/compiler.h"
#include "workload/record/submits.h"

#include <inttypes.h>
#include <string.h>

enum { KERNEL_DEFAULT_NS = 2000, CONDITIONS_MAX = 1024, DEPENDENCIES_MAX = 1 << 20 };

static gboolean has_id(gpointer name, gpointer id, gpointer wanted)
{
    (void)name;
    return *(const int64_t *)id == *(const int64_t *)wanted;
}

static bool choose_kernel_id(struct compiler *compiler, const struct xml_element *element,
                             int64_t *id)
{
    const char *name = xml_string(element, "name");
    if (g_hash_table_contains(compiler->kernels, name))
        return problem_set(compiler->problem, element->place, "two kernels are named \"%s\"", name);
    if (g_hash_table_size(compiler->kernels) == RT_KERNELS_MAX)
        return problem_set(compiler->problem, element->place, "a workload has at most %d kernels",
                           RT_KERNELS_MAX);
    if (!read_integer(compiler, element, "id", RANGE(0, RT_KERNELS_MAX - 1), id))
        return false;
    for (; g_hash_table_find(compiler->kernels, has_id, id); ++*id)
        if (xml_string(element, "id"))
            return problem_set(compiler->problem, element->place,
                               "two kernels have the id %" PRId64, *id);
    g_hash_table_insert(compiler->kernels, g_strdup(name), g_memdup2(id, sizeof *id));
    return true;
}

static bool read_timing(struct compiler *compiler, const struct xml_element *element,
                        int64_t *duration_ns, int64_t *spread_ns)
{
    if (!read_duration(compiler, element, "time", duration_ns) ||
        !read_duration(compiler, element, "spread", spread_ns))
        return false;
    if (*spread_ns <= *duration_ns)
        return true;
    problem_set(compiler->problem, NOWHERE, "the spread is more than the element's time, %s",
                format_duration(*duration_ns).text);
    return xml_blame(element, "spread", compiler->problem);
}

bool compile_kernel(struct compiler *compiler, const struct xml_element *element)
{
    struct workload_kernel kernel = {.duration_ns = KERNEL_DEFAULT_NS};
    int64_t id = 0, conditions = xml_string(element, "transfer") != NULL;
    if (!choose_kernel_id(compiler, element, &id) ||
        !read_timing(compiler, element, &kernel.duration_ns, &kernel.spread_ns) ||
        !xml_switch(element, "hangs", &kernel.hangs, compiler->problem) ||
        !read_integer(compiler, element, "conditions", RANGE(conditions, CONDITIONS_MAX),
                      &conditions) ||
        !read_duration(compiler, element, "transfer", &kernel.transfer_ns) ||
        !xml_switch(element, "invalid-completion", &kernel.invalid_completion, compiler->problem))
        return false;
    emit(compiler, SCRIPT_KERNEL);
    emit(compiler, (uint64_t)id);
    emit_text(compiler, xml_string(element, "name"));
    emit(compiler, (uint64_t)kernel.duration_ns);
    emit(compiler, (uint64_t)kernel.spread_ns);
    emit(compiler, kernel.hangs);
    emit(compiler, (uint64_t)conditions);
    emit(compiler, (uint64_t)kernel.transfer_ns);
    emit(compiler, kernel.invalid_completion);
    return true;
}

static bool add_dependency(struct compiler *compiler, bool retains)
{
    const uint64_t *id = g_hash_table_lookup(compiler->tasks, compiler->word->str);
    if (!id)
        return unknown_name(compiler, "task", compiler->tasks);
    if (++compiler->dependency_count > DEPENDENCIES_MAX)
        return problem_set(compiler->problem, NOWHERE, "a task has at most %s dependencies",
                           format_count(DEPENDENCIES_MAX).text);
    compiler->elements_run++;
    emit(compiler, SCRIPT_AFTER);
    emit(compiler, *id);
    emit(compiler, !retains);
    return true;
}

/* A name, in which the first braces may hold a range: t{0..n-1}. */
static bool scan_task_names(struct compiler *compiler, struct scanner *scanner, bool retains)
{
    static const char separators[] = " \t\r\n,";
    size_t length = strcspn(scanner->next, " \t\r\n,{");
    g_autofree char *prefix = g_strndup(scanner->next, length);
    scanner->next += length;
    g_string_assign(compiler->word, prefix);
    if (*scanner->next != '{')
        return add_dependency(compiler, retains);

    int64_t first = 0;
    scanner->next++;
    if (!scan_bounded(scanner, "an index", INT32_MIN, INT32_MAX, &first))
        return false;
    int64_t last = first;
    if (scan_accept(scanner, "..") &&
        !scan_bounded(scanner, "an index", INT32_MIN, INT32_MAX, &last))
        return false;
    if (!scan_accept(scanner, "}"))
        return scan_expected(scanner, "\"}\"");
    g_autoptr(GString) suffix = g_string_new(NULL);
    if (!strchr(separators, *scanner->next) && !scan_template(scanner, separators, suffix))
        return false;
    for (int64_t index = first; index <= last; index++) {
        g_string_printf(compiler->word, "%s%" PRId64 "%s", prefix, index, suffix->str);
        if (!add_dependency(compiler, retains))
            return false;
    }
    return true;
}

static bool read_dependencies(struct compiler *compiler, const struct xml_element *element,
                              const char *attribute, bool retains)
{
    struct scanner scanner = scan_attribute(compiler, element, attribute);
    for (;;) {
        while (scan_accept(&scanner, ","))
            continue;
        if (*scanner.next == '\0')
            return true;
        if (!scan_task_names(compiler, &scanner, retains))
            return xml_blame(element, attribute, compiler->problem);
    }
}

bool compile_after(struct compiler *compiler, const struct xml_element *element)
{
    bool retains = true;
    return xml_switch(element, "retain", &retains, compiler->problem) &&
           read_dependencies(compiler, element, "tasks", retains);
}

static bool scan_predicate(struct compiler *compiler, struct scanner *scanner)
{
    static const char *const comparisons[] = {[RT_EQ] = "==", [RT_NE] = "!=", [RT_GT] = ">",
                                              [RT_LT] = "<",  [RT_GE] = ">=", [RT_LE] = "<="};
    emit(compiler, SCRIPT_PREDICATE);
    if (!compile_element(compiler, scanner))
        return false;
    /* Backwards, so that ">=" is tried before ">". */
    for (size_t comparison = G_N_ELEMENTS(comparisons); comparison-- > 0;) {
        int64_t constant = 0;
        if (!scan_accept(scanner, comparisons[comparison]))
            continue;
        if (!scan_expression(scanner, &constant))
            return false;
        emit(compiler, comparison);
        emit(compiler, (uint64_t)constant);
        return scan_end(scanner);
    }
    return scan_expected(scanner, "one of == != > >= < <=");
}

static bool read_predicate(struct compiler *compiler, const struct xml_element *element)
{
    struct scanner scanner = scan_attribute(compiler, element, "predicate");
    return !xml_string(element, "predicate") || scan_predicate(compiler, &scanner) ||
           xml_blame(element, "predicate", compiler->problem);
}

static bool scan_times(struct compiler *compiler, struct scanner *scanner, uint64_t wanted)
{
    uint64_t count = 0;
    for (;; count++) {
        int64_t duration_ns = 0;
        while (scan_accept(scanner, ","))
            continue;
        if (*scanner->next == '\0')
            break;
        if (!scan_duration(compiler, scanner, " \t\r\n,", &duration_ns))
            return false;
        emit(compiler, (uint64_t)duration_ns);
    }
    compiler->subtask_time_count += count;
    compiler->elements_run += count;
    if (count == wanted)
        return true;
    problem_set(compiler->problem, NOWHERE, "%" PRIu64 " given for %" PRIu64 " subtask%s", count,
                wanted, wanted == 1 ? "" : "s");
    return problem_remedy(compiler->problem, "give one time for each kernel of each block");
}

static bool emit_times(struct compiler *compiler, const struct xml_element *element, int64_t blocks)
{
    uint64_t count = 0;
    for (uint32_t lane = 0; xml_string(element, "times") && lane < RT_LANES; lane++)
        count += xml_string(element, lane_names[lane]) ? (uint64_t)blocks : 0;
    emit(compiler, count);
    if (count == 0)
        return true;
    if (xml_string(element, "time")) {
        problem_set(compiler->problem, element->place, "the task has both time and times");
        return problem_remedy(compiler->problem, "remove one");
    }
    struct scanner scanner = scan_attribute(compiler, element, "times");
    return scan_times(compiler, &scanner, count) || xml_blame(element, "times", compiler->problem);
}

static bool read_description(struct compiler *compiler, const struct xml_element *element,
                             int64_t blocks)
{
    int64_t duration_ns = 0, spread_ns = 0, value = 0, outcome = WORKLOAD_MAY_RUN;
    bool timed = xml_string(element, "time"), stores = xml_string(element, "stores");
    if (!read_timing(compiler, element, &duration_ns, &spread_ns) ||
        !read_integer(compiler, element, "stores", RANGE(INT64_MIN, INT64_MAX), &value) ||
        !xml_keyword(element, "expect", NAMES("either", "run", "skip"), &outcome,
                     compiler->problem))
        return false;
    if (stores && !compiler->writes) {
        problem_set(compiler->problem, NOWHERE, "the task writes no tensor");
        return xml_blame(element, "stores", compiler->problem);
    }
    if (outcome != WORKLOAD_MAY_RUN && !xml_require(element, NAMES("predicate"), compiler->problem))
        return false;
    if (!timed && !xml_string(element, "times") && !stores && outcome == WORKLOAD_MAY_RUN)
        return true;
    emit(compiler, SCRIPT_DESCRIBE);
    emit(compiler, timed);
    emit(compiler, (uint64_t)duration_ns);
    emit(compiler, (uint64_t)spread_ns);
    emit(compiler, stores);
    emit(compiler, (uint64_t)value);
    emit(compiler, (uint64_t)outcome);
    return emit_times(compiler, element, blocks);
}

static bool emit_kernels(struct compiler *compiler, const struct xml_element *element)
{
    bool has_kernel = false;
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        const char *name = xml_string(element, lane_names[lane]);
        const int64_t *id = name ? g_hash_table_lookup(compiler->kernels, name) : NULL;
        if (name && !id) {
            g_string_assign(compiler->word, name);
            unknown_name(compiler, "kernel", compiler->kernels);
            return xml_blame(element, lane_names[lane], compiler->problem);
        }
        has_kernel |= id != NULL;
        emit(compiler, id ? (uint64_t)*id + 1 : 0);
    }
    if (has_kernel || xml_is(element, "dummy"))
        return true;
    problem_set(compiler->problem, element->place, "<task> has no kernel");
    return problem_remedy(compiler->problem, "give aic, aiv or aiv1, or make it a <dummy>");
}

bool check_task_count(struct compiler *compiler, const struct xml_element *element, uint64_t more)
{
    return compiler->task_count + more <= TASKS_MAX ||
           problem_set(compiler->problem, element->place, "a workload has at most %s tasks",
                       format_count(TASKS_MAX).text);
}

/* Task ids follow from the order of the submits, so the compiler knows them. */
static bool finish_task(struct compiler *compiler, const struct xml_element *element)
{
    if (!check_task_count(compiler, element, 1))
        return false;
    compiler->task_count++;
    uint32_t ring = MIN(compiler->depth, RT_RINGS - 1);
    uint64_t id = task_id(ring, compiler->ring_counts[ring]++);
    if (xml_string(element, "name")) {
        if (!read_name(compiler, element))
            return false;
        g_hash_table_insert(compiler->tasks, g_strdup(compiler->word->str),
                            g_memdup2(&id, sizeof id));
    }

    GHashTableIter outputs;
    gpointer name, tensor;
    g_hash_table_iter_init(&outputs, compiler->new_tensors);
    while (g_hash_table_iter_next(&outputs, &name, &tensor)) {
        g_hash_table_iter_steal(&outputs);
        g_hash_table_insert(compiler->tensors, name, tensor);
    }
    compiler->dependencies_max = MAX(compiler->dependencies_max, compiler->dependency_count);
    compiler->argument_count = compiler->dependency_count = 0;
    compiler->writes = false;
    return true;
}

bool compile_task(struct compiler *compiler, const struct xml_element *element)
{
    int64_t blocks = 1;
    bool sync_start = false, early_dispatch = false;
    if (!read_dependencies(compiler, element, "after", true) ||
        !compile_children(compiler, element) || !read_predicate(compiler, element) ||
        !read_integer(compiler, element, "blocks", RANGE(1, RT_BLOCKS_MAX), &blocks) ||
        !read_description(compiler, element, blocks) ||
        !xml_switch(element, "sync-start", &sync_start, compiler->problem) ||
        !xml_switch(element, "early-dispatch", &early_dispatch, compiler->problem))
        return false;
    emit(compiler, SCRIPT_SUBMIT);
    if (!emit_kernels(compiler, element))
        return false;
    emit(compiler, (uint64_t)blocks);
    emit(compiler, sync_start);
    emit(compiler, early_dispatch);
    return finish_task(compiler, element);
}

bool compile_allocation(struct compiler *compiler, const struct xml_element *element)
{
    if (!compile_children(compiler, element))
        return false;
    if (compiler->argument_count == 0)
        return problem_set(compiler->problem, element->place, "<allocate> needs an <output>");
    emit(compiler, SCRIPT_ALLOCATE);
    return finish_task(compiler, element);
}

bool compile_scope(struct compiler *compiler, const struct xml_element *element)
{
    int64_t mode = RT_SCOPE_AUTO;
    if (!xml_keyword(element, "mode", NAMES("auto", "manual"), &mode, compiler->problem))
        return false;
    if (compiler->manual && mode == RT_SCOPE_AUTO) {
        problem_set(compiler->problem, element->place,
                    "an automatic scope cannot be opened inside a manual one");
        return problem_remedy(compiler->problem, "give it mode=\"manual\" too");
    }
    if (compiler->depth + 1 == RT_SCOPE_DEPTH_MAX)
        return problem_set(compiler->problem, element->place, "scopes nest at most %d deep",
                           RT_SCOPE_DEPTH_MAX - 1);

    bool was_manual = compiler->manual;
    uint32_t held_count = compiler->held_slots->len;
    emit(compiler, SCRIPT_SCOPE_BEGIN);
    emit(compiler, (uint64_t)mode);
    compiler->manual = mode == RT_SCOPE_MANUAL;
    compiler->depth++;
    if (!compile_children(compiler, element))
        return false;
    compiler->depth--;
    compiler->manual = was_manual;
    release_slots(compiler, held_count);
    emit(compiler, SCRIPT_SCOPE_END);
    return true;
}
