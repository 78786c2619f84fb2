/* The grammar of a written workload, and its control flow. */
#include "workload/compile/compiler.h"
#include "workload/workload.h"

#include <inttypes.h>
#include <string.h>

enum { ELEMENTS_RUN_MAX = 1 << 24, NAMES_SUGGESTED_MAX = 4096 };
#define DURATION_MAX_NS (INT64_C(86400) * 1000000000)

void emit(struct compiler *compiler, uint64_t value)
{
    uint8_t digits[10];
    guint count = 0;
    for (; value >= SCRIPT_MORE_DIGITS; value >>= SCRIPT_DIGIT_BITS)
        digits[count++] = (uint8_t)(value | SCRIPT_MORE_DIGITS);
    digits[count++] = (uint8_t)value;
    g_byte_array_append(compiler->code, digits, count);
}

void emit_text(struct compiler *compiler, const char *text)
{
    g_byte_array_append(compiler->code, (const uint8_t *)text, (guint)strlen(text) + 1);
}

struct scanner scan_attribute(struct compiler *compiler, const struct xml_element *element,
                              const char *attribute)
{
    const char *text = xml_string(element, attribute);
    return (struct scanner){
        .next = text ? text : "", .variables = compiler->variables, .problem = compiler->problem};
}

bool read_integer(struct compiler *compiler, const struct xml_element *element,
                  const char *attribute, struct range allowed, int64_t *value)
{
    if (!xml_string(element, attribute))
        return true;
    struct scanner scanner = scan_attribute(compiler, element, attribute);
    return (scan_bounded(&scanner, "the value", allowed.min, allowed.max, value) &&
            scan_end(&scanner)) ||
           xml_blame(element, attribute, compiler->problem);
}

bool scan_duration(struct compiler *compiler, struct scanner *scanner, const char *separators,
                   int64_t *value_ns)
{
    return scan_template(scanner, separators, compiler->word) &&
           parse_value(compiler->word->str, VALUE_DURATION, RANGE(0, DURATION_MAX_NS), value_ns,
                       compiler->problem);
}

bool read_duration(struct compiler *compiler, const struct xml_element *element,
                   const char *attribute, int64_t *value_ns)
{
    if (!xml_string(element, attribute))
        return true;
    struct scanner scanner = scan_attribute(compiler, element, attribute);
    return scan_duration(compiler, &scanner, "", value_ns) ||
           xml_blame(element, attribute, compiler->problem);
}

bool read_name(struct compiler *compiler, const struct xml_element *element)
{
    struct scanner scanner = scan_attribute(compiler, element, "name");
    if (!scan_template(&scanner, " \t\r\n,[]", compiler->word))
        return xml_blame(element, "name", compiler->problem);
    if (*scanner.next == '\0' && compiler->word->len > 0)
        return true;
    problem_set(compiler->problem, NOWHERE, "a name is one word, without commas or brackets");
    return xml_blame(element, "name", compiler->problem);
}

static gint compare_texts(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool unknown_name(struct compiler *compiler, const char *kind, GHashTable *table)
{
    guint count;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(table, &count);
    g_qsort_with_data(names, (gint)count, sizeof *names, compare_texts, NULL);
    names[MIN(count, NAMES_SUGGESTED_MAX)] = NULL;
    problem_unknown(compiler->problem, NOWHERE, kind, compiler->word->str, names);
    if (!nearest_name(compiler->word->str, names))
        problem_remedy(compiler->problem, "a %s must be given its name before it is used", kind);
    return false;
}

static bool count_work(struct compiler *compiler, const struct xml_element *element)
{
    if (++compiler->elements_run <= ELEMENTS_RUN_MAX)
        return true;
    problem_set(compiler->problem, element->place, "the loops unroll to more than %s elements",
                format_count(ELEMENTS_RUN_MAX).text);
    return problem_remedy(compiler->problem, "write so large a graph as an <orchestration> in C");
}

static bool add_variable(struct compiler *compiler, const struct xml_element *element,
                         const char *attribute, int64_t value)
{
    struct variable variable = {xml_string(element, attribute), value};
    if (!is_variable_name(variable.name)) {
        problem_set(compiler->problem, NOWHERE, "\"%s\" cannot be a variable", variable.name);
        problem_remedy(compiler->problem, "use a letter, and then letters, digits and _");
        return xml_blame(element, attribute, compiler->problem);
    }
    g_array_append_val(compiler->variables, variable);
    return true;
}

/* The tasks that the element's children submit whatever the variables are. */
static uint64_t certain_tasks(const struct xml_element *element)
{
    uint64_t count = 0;
    XML_FOR_EACH (child, element)
        count += xml_is(child, "scope")
                     ? certain_tasks(child)
                     : xml_is(child, "task") || xml_is(child, "dummy") || xml_is(child, "allocate");
    return count;
}

static bool compile_for(struct compiler *compiler, const struct xml_element *element)
{
    int64_t count = 0, from = 0, step = 1;
    struct range modest = RANGE(INT32_MIN, INT32_MAX);
    guint position = compiler->variables->len;
    bool indexed = xml_string(element, "index") != NULL;
    if (!read_integer(compiler, element, "count", RANGE(0, ELEMENTS_RUN_MAX), &count) ||
        !read_integer(compiler, element, "from", modest, &from) ||
        !read_integer(compiler, element, "step", modest, &step) ||
        (indexed && !add_variable(compiler, element, "index", 0)))
        return false;
    if (!check_task_count(compiler, element, (uint64_t)count * certain_tasks(element)))
        return false;
    for (int64_t turn = 0; turn < count; turn++) {
        if (indexed)
            g_array_index(compiler->variables, struct variable, position).value =
                from + turn * step;
        if (!count_work(compiler, element) || !compile_children(compiler, element))
            return false;
    }
    g_array_set_size(compiler->variables, position);
    return true;
}

static bool compile_let(struct compiler *compiler, const struct xml_element *element)
{
    int64_t value = 0;
    return read_integer(compiler, element, "value", RANGE(INT64_MIN, INT64_MAX), &value) &&
           add_variable(compiler, element, "name", value);
}

static bool compile_if(struct compiler *compiler, const struct xml_element *element)
{
    int64_t holds = 0;
    if (!read_integer(compiler, element, "test", RANGE(INT64_MIN, INT64_MAX), &holds))
        return false;
    if (holds)
        return compile_children(compiler, element);
    return !element->next || !xml_is(element->next, "else") ||
           compile_children(compiler, element->next);
}

static bool compile_compute(struct compiler *compiler, const struct xml_element *element)
{
    int64_t duration_ns = 0;
    if (!read_duration(compiler, element, "time", &duration_ns))
        return false;
    emit(compiler, SCRIPT_COMPUTE);
    emit(compiler, (uint64_t)duration_ns);
    return true;
}

static bool compile_fatal(struct compiler *compiler, const struct xml_element *element)
{
    int64_t code = RT_ERROR_EXPLICIT_ORCH_FATAL;
    if (!read_integer(compiler, element, "code", RANGE(1, INT32_MAX), &code))
        return false;
    const char *message = xml_string(element, "message");
    emit(compiler, SCRIPT_FATAL);
    emit(compiler, (uint64_t)code);
    emit_text(compiler, message ? message : "the workload reported a fatal error");
    return true;
}

static bool compile_measured(struct compiler *compiler, const struct xml_element *element)
{
    int64_t makespan_ns = 0, kernel_ns = 0, clusters = 0, schedulers = 0;
    if (!xml_value(element, "makespan", VALUE_DURATION, NOT_NEGATIVE, &makespan_ns,
                   compiler->problem) ||
        !xml_value(element, "kernel-time", VALUE_DURATION, NOT_NEGATIVE, &kernel_ns,
                   compiler->problem) ||
        !read_integer(compiler, element, "clusters", RANGE(1, RT_CLUSTERS_MAX), &clusters) ||
        !read_integer(compiler, element, "schedulers", RANGE(1, RT_SCHEDULERS_MAX), &schedulers))
        return false;
    emit(compiler, SCRIPT_MEASURED);
    emit(compiler, (uint64_t)makespan_ns);
    emit(compiler, (uint64_t)kernel_ns);
    emit(compiler, (uint64_t)clusters);
    emit(compiler, (uint64_t)schedulers);
    return true;
}

/* Where an element may stand, and what it holds. */
enum context {
    AT_TOP = 1,
    IN_BODY = 2,
    IN_TASK = 4,
    IN_ALLOCATION = 8,
    ANYWHERE = AT_TOP | IN_BODY | IN_TASK | IN_ALLOCATION,
    AS_AROUND = 16,
};

#define VIEW "type", "shape", "strides", "offset", "permute", "version", "manual-dep"
#define ARGUMENT(name)                                                                             \
    {                                                                                              \
        name, compile_argument, IN_TASK, 0, NAMES("tensor", VIEW), NAMES("tensor")                 \
    }

static const struct rule {
    const char *name;
    compile_step *compile; /* NULL if it is not compiled in its turn */
    unsigned stands, holds;
    const char *const *attributes, *const *required;
} rules[] = {
    ARGUMENT("input"),
    {"output", compile_output, IN_TASK | IN_ALLOCATION, 0, NAMES("name", "type", "shape", "fill"),
     NAMES("shape")},
    ARGUMENT("inout"),
    {"task", compile_task, AT_TOP | IN_BODY, IN_TASK,
     NAMES("name", "aic", "aiv", "aiv1", "blocks", "sync-start", "early-dispatch", "after",
           "predicate", "expect", "time", "spread", "times", "stores"),
     NULL},
    {"scope", compile_scope, AT_TOP | IN_BODY, IN_BODY, NAMES("mode"), NULL},
    ARGUMENT("output-existing"),
    ARGUMENT("no-dep"),
    {"after", compile_after, IN_TASK, 0, NAMES("tasks", "retain"), NAMES("tasks")},
    {"dummy", compile_task, AT_TOP | IN_BODY, IN_TASK, NAMES("name", "early-dispatch", "after"),
     NULL},
    {"allocate", compile_allocation, AT_TOP | IN_BODY, IN_ALLOCATION, NAMES("name"), NULL},
    {"kernel", NULL, AT_TOP, 0,
     NAMES("name", "id", "time", "spread", "hangs", "conditions", "transfer", "invalid-completion"),
     NAMES("name")},
    {"trust-graph", NULL, AT_TOP, 0, NULL, NULL},
    {"measured", compile_measured, AT_TOP, 0,
     NAMES("makespan", "kernel-time", "clusters", "schedulers"), NAMES("makespan", "kernel-time")},
    {"tensor", compile_tensor, AT_TOP | IN_BODY, 0, NAMES("name", "type", "shape"),
     NAMES("name", "shape")},
    {"view", compile_view, AT_TOP | IN_BODY, 0, NAMES("name", "tensor", VIEW),
     NAMES("name", "tensor")},
    {"read", compile_read, AT_TOP | IN_BODY, 0, NAMES("tensor", "expect"), NAMES("tensor")},
    {"write", compile_write, AT_TOP | IN_BODY, 0, NAMES("tensor", "value"),
     NAMES("tensor", "value")},
    {"compute", compile_compute, AT_TOP | IN_BODY, 0, NAMES("time"), NAMES("time")},
    {"fatal", compile_fatal, AT_TOP | IN_BODY, 0, NAMES("code", "message"), NULL},
    {"for", compile_for, ANYWHERE, AS_AROUND, NAMES("index", "count", "from", "step"),
     NAMES("count")},
    {"if", compile_if, ANYWHERE, AS_AROUND, NAMES("test"), NAMES("test")},
    {"else", NULL, ANYWHERE, AS_AROUND, NULL, NULL},
    {"let", compile_let, ANYWHERE, 0, NAMES("name", "value"), NAMES("name", "value")},
};

static const struct rule *rule_of(const struct xml_element *element)
{
    const struct rule *rule = rules;
    while (!xml_is(element, rule->name))
        rule++;
    return rule;
}

/* Also covers the branches and empty loops that compiling never enters. */
static bool check_grammar(const struct xml_element *element, const char *const *attributes,
                          unsigned context, struct problem *problem)
{
    const char *children[G_N_ELEMENTS(rules) + 1] = {0};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].stands & context)
            children[count++] = rules[i].name;
    if (!xml_check(element, attributes, context ? children : NULL, problem))
        return false;

    bool follows_if = false;
    XML_FOR_EACH (child, element) {
        const struct rule *rule = rule_of(child);
        unsigned around = context == AT_TOP ? IN_BODY : context;
        if (xml_is(child, "else") && !follows_if)
            return problem_set(problem, child->place, "<else> must come right after an <if>");
        follows_if = xml_is(child, "if");
        if (!check_grammar(child, rule->attributes, rule->holds == AS_AROUND ? around : rule->holds,
                           problem) ||
            (rule->required && !xml_require(child, rule->required, problem)))
            return false;
    }
    return true;
}

bool compile_children(struct compiler *compiler, const struct xml_element *element)
{
    guint variable_count = compiler->variables->len;
    XML_FOR_EACH (child, element) {
        compile_step *compile = rule_of(child)->compile;
        if (!count_work(compiler, child) || (compile && !compile(compiler, child)))
            return false;
    }
    g_array_set_size(compiler->variables, variable_count);
    return true;
}

/* Those that choose their ids come first, so that the others can take what is left. */
static bool compile_kernels(struct compiler *compiler, const struct xml_element *workload)
{
    for (int numbered = 1; numbered >= 0; numbered--)
        XML_FOR_EACH (child, workload) {
            if (xml_is(child, "kernel") && (xml_string(child, "id") != NULL) == numbered &&
                !compile_kernel(compiler, child))
                return false;
        }
    return true;
}

/* A failure leaves the variables as they were at the fault. */
static void mention_variables(const struct compiler *compiler)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < compiler->variables->len; i++) {
        const struct variable *variable = &g_array_index(compiler->variables, struct variable, i);
        g_string_append_printf(text, "%s%s = %" PRId64, i == 0 ? " (where " : ", ", variable->name,
                               variable->value);
    }
    if (text->len > 0)
        g_strlcat(compiler->problem->cause, g_string_append_c(text, ')')->str,
                  sizeof compiler->problem->cause);
}

static GHashTable *name_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static GBytes *finish(struct compiler *compiler, bool trusted)
{
    emit(compiler, SCRIPT_END);
    g_autoptr(GByteArray) commands = compiler->code;
    compiler->code = g_byte_array_new();
    emit(compiler, trusted);
    emit(compiler, compiler->generations->len);
    emit(compiler, compiler->dependencies_max);
    emit(compiler, compiler->subtask_time_count);
    g_byte_array_append(compiler->code, commands->data, commands->len);
    return g_bytes_new(compiler->code->data, compiler->code->len);
}

GBytes *workload_compile(const struct xml_element *workload, struct problem *problem)
{
    struct xml_element body = *workload;
    body.attribute_count = 0; /* those are the scenario reader's */
    if (!check_grammar(&body, NULL, AT_TOP, problem))
        return NULL;

    struct compiler compiler = {
        .problem = problem,
        .code = g_byte_array_new(),
        .variables = g_array_new(false, false, sizeof(struct variable)),
        .word = g_string_new(NULL),
        .kernels = name_table(),
        .tasks = name_table(),
        .tensors = name_table(),
        .new_tensors = name_table(),
        .generations = g_array_new(false, true, sizeof(uint32_t)),
        .free_slots = g_array_new(false, false, sizeof(uint32_t)),
        .held_slots = g_array_new(false, false, sizeof(uint32_t)),
    };
    GBytes *script = NULL;
    if (compile_kernels(&compiler, workload) && compile_children(&compiler, workload))
        script = finish(&compiler, xml_child(workload, "trust-graph") != NULL);
    else
        mention_variables(&compiler);

    g_byte_array_unref(compiler.code);
    g_array_unref(compiler.variables);
    g_string_free(compiler.word, true);
    g_hash_table_unref(compiler.kernels);
    g_hash_table_unref(compiler.tasks);
    g_hash_table_unref(compiler.tensors);
    g_hash_table_unref(compiler.new_tensors);
    g_array_unref(compiler.generations);
    g_array_unref(compiler.free_slots);
    g_array_unref(compiler.held_slots);
    return script;
}
