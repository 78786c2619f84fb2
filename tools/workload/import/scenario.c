/* Writes the graph as a scenario that a person can read and edit. */
#include "support/xml/xml.h"
#include "workload/import/graph.h"

#include <inttypes.h>

enum { WORKLOAD_INDENT = 4, INDENT_WIDTH = 2 };

struct writer {
    struct graph *graph;
    GString *out;
    uint32_t indent;
    uint32_t next_scope;
};

static void begin_line(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);
static void begin_line(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    g_string_append_c(writer->out, '\n');
    for (uint32_t i = 0; i < writer->indent * INDENT_WIDTH; i++)
        g_string_append_c(writer->out, ' ');
    va_start(arguments, format);
    g_string_append_vprintf(writer->out, format, arguments);
    va_end(arguments);
}

static void write_text(GString *out, const char *attribute, const char *text)
{
    g_autoptr(GString) literal = g_string_new(text);
    g_string_replace(literal, "${", "$${", 0);
    g_string_append_printf(out, " %s=\"", attribute);
    xml_append_escaped(out, literal->str);
    g_string_append_c(out, '"');
}

static void write_axes(GString *out, const char *attribute, const uint32_t *values, uint32_t rank)
{
    g_string_append_printf(out, " %s=\"", attribute);
    for (uint32_t axis = 0; axis < rank; axis++)
        g_string_append_printf(out, "%s%u", axis > 0 ? ", " : "", values[axis]);
    g_string_append_c(out, '"');
}

static void write_layout(GString *out, const struct rt_tensor *tensor)
{
    if (tensor->type != RT_FLOAT32)
        g_string_append_printf(out, " type=\"%s\"", element_type_names[tensor->type]);
    write_axes(out, "shape", tensor->shape, tensor->rank);
}

static void write_buffer_name(struct writer *writer, const struct buffer *buffer)
{
    if (buffer->creator == NO_INDEX)
        g_string_append_printf(writer->out, "x%u", buffer->number);
    else
        g_string_append_printf(writer->out, "%s.%u",
                               task_name(writer->graph->nodes[buffer->creator].id).text,
                               buffer->number);
}

/* Whether the view is a box of the tensor, and then its corner. */
static bool find_corner(const struct rt_tensor *view, const struct rt_tensor *whole,
                        uint64_t *corner)
{
    if (view->type != whole->type || view->rank != whole->rank)
        return false;
    uint64_t rest = view->offset;
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        corner[axis] = rest / whole->strides[axis];
        rest %= whole->strides[axis];
        if (view->strides[axis] != whole->strides[axis] ||
            corner[axis] + view->shape[axis] > whole->shape[axis])
            return false;
    }
    return true;
}

static void write_slices(GString *out, const struct rt_tensor *view, const struct rt_tensor *whole,
                         const uint64_t *corner)
{
    uint32_t count = view->rank;
    while (count > 0 && view->shape[count - 1] == whole->shape[count - 1])
        count--;
    for (uint32_t axis = 0; axis < count; axis++) {
        g_string_append(out, axis == 0 ? "[" : ", ");
        if (view->shape[axis] == whole->shape[axis])
            g_string_append_c(out, ':');
        else
            g_string_append_printf(out, "%" PRIu64 ":%" PRIu64, corner[axis],
                                   corner[axis] + view->shape[axis]);
    }
    g_string_append(out, count > 0 ? "]\"" : "\"");
}

static void write_view(struct writer *writer, const struct rt_tensor *view)
{
    GString *out = writer->out;
    const struct buffer *buffer = buffer_at(writer->graph, (uint32_t)view->buffer);
    uint64_t corner[RT_RANK_MAX];
    g_string_append(out, " tensor=\"");
    write_buffer_name(writer, buffer);
    if (find_corner(view, &buffer->whole, corner)) {
        write_slices(out, view, &buffer->whole, corner);
    } else {
        g_string_append_c(out, '"');
        if (view->type != buffer->whole.type)
            g_string_append_printf(out, " type=\"%s\"", element_type_names[view->type]);
        write_axes(out, "shape", view->shape, view->rank);
        write_axes(out, "strides", view->strides, view->rank);
        if (view->offset > 0)
            g_string_append_printf(out, " offset=\"%" PRIu64 "\"", view->offset);
    }
    if (view->version > 0)
        g_string_append_printf(out, " version=\"%u\"", view->version);
    if (view->manual_dep)
        g_string_append(out, " manual-dep=\"on\"");
}

static void write_argument(struct writer *writer, const struct submit_arg *arg)
{
    begin_line(writer, "<%s", argument_kind_names[arg->kind]);
    if (arg->kind != RT_OUTPUT) {
        write_view(writer, &arg->tensor);
    } else {
        if (arg->tensor.buffer != NO_INDEX) {
            g_string_append(writer->out, " name=\"");
            write_buffer_name(writer, buffer_at(writer->graph, (uint32_t)arg->tensor.buffer));
            g_string_append_c(writer->out, '"');
        }
        write_layout(writer->out, &arg->tensor);
    }
    g_string_append(writer->out, "/>");
}

/* Empty if there are none of that kind. */
static char *dependency_names(const struct submits *submits, const struct submit *task,
                              bool wait_only)
{
    GString *names = g_string_new(NULL);
    for (uint32_t i = 0; i < task->dependency_count; i++) {
        struct rt_dependency dependency =
            g_array_index(submits->dependencies, struct rt_dependency, task->first_dependency + i);
        if (dependency.wait_only == wait_only)
            g_string_append_printf(names, "%s%s", names->len > 0 ? " " : "",
                                   task_name(dependency.task).text);
    }
    return g_string_free(names, false);
}

static void write_times(GString *out, const struct node *node)
{
    uint32_t count = node->task->blocks * lanes_used(node->task->kernels);
    g_string_append(out, count == 1 ? " time=\"" : " times=\"");
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(out, "%s%s", i > 0 ? " " : "",
                               format_value(VALUE_DURATION, node->subtask_ns[i]).text);
    g_string_append_c(out, '"');
}

static void write_task_attributes(struct writer *writer, uint32_t rank)
{
    const struct graph *graph = writer->graph;
    const struct submit *task = submit_at(&graph->submits, rank);
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        if (task->kernels[lane] != RT_NO_KERNEL)
            write_text(writer->out, lane_names[lane], graph->kernels[task->kernels[lane]].name);
    if (task->blocks > 1 && lanes_used(task->kernels) > 0)
        g_string_append_printf(writer->out, " blocks=\"%u\"", task->blocks);
    if (task->early_dispatch)
        g_string_append(writer->out, " early-dispatch=\"on\"");
    if (graph->nodes[graph->order[rank]].skipped)
        g_string_append(writer->out, " predicate=\"zero[0] != 0\"");
    g_autofree char *retained = dependency_names(&graph->submits, task, false);
    if (*retained)
        g_string_append_printf(writer->out, " after=\"%s\"", retained);
    if (graph->nodes[graph->order[rank]].subtask_ns)
        write_times(writer->out, &graph->nodes[graph->order[rank]]);
}

static void write_task(struct writer *writer, uint32_t rank)
{
    const struct submits *submits = &writer->graph->submits;
    const struct submit *task = submit_at(submits, rank);
    const char *element = lanes_used(task->kernels) > 0 ? "task" : "dummy";
    if (task->allocation)
        element = "allocate";
    begin_line(writer, "<%s name=\"%s\"", element, task_name(task->id).text);
    write_task_attributes(writer, rank);
    g_autofree char *awaited = dependency_names(submits, task, true);
    if (task->arg_count == 0 && !*awaited) {
        g_string_append(writer->out, "/>");
        return;
    }
    g_string_append_c(writer->out, '>');
    writer->indent++;
    if (*awaited)
        begin_line(writer, "<after tasks=\"%s\" retain=\"off\"/>", awaited);
    for (uint32_t i = 0; i < task->arg_count; i++)
        write_argument(writer, submit_arg_at(submits, rank, i));
    writer->indent--;
    begin_line(writer, "</%s>", element);
}

static void write_scope(struct writer *writer)
{
    const GArray *scopes = writer->graph->scopes;
    uint32_t index = writer->next_scope++;
    struct scope scope = g_array_index(scopes, struct scope, index);
    for (uint32_t rank = scope.begin; rank < scope.end;) {
        if (writer->graph->nodes[writer->graph->order[rank]].scope == index) {
            write_task(writer, rank++);
            continue;
        }
        struct scope inner = g_array_index(scopes, struct scope, writer->next_scope);
        begin_line(writer, "<scope%s>", inner.manual ? " mode=\"manual\"" : "");
        writer->indent++;
        write_scope(writer);
        writer->indent--;
        begin_line(writer, "</scope>");
        rank = inner.end;
    }
}

static void write_measured(struct writer *writer)
{
    const struct graph *graph = writer->graph;
    begin_line(writer, "<measured makespan=\"%s\" kernel-time=\"%s\"",
               format_value(VALUE_DURATION, graph->result->makespan_ns).text,
               format_value(VALUE_DURATION, graph->result->kernel_ns).text);
    if (graph->swimlane.clusters)
        g_string_append_printf(writer->out, " clusters=\"%u\"", graph->swimlane.clusters);
    if (graph->swimlane.schedulers)
        g_string_append_printf(writer->out, " schedulers=\"%u\"", graph->swimlane.schedulers);
    g_string_append(writer->out, "/>");
}

static void write_declarations(struct writer *writer)
{
    const struct graph *graph = writer->graph;
    begin_line(writer, "<trust-graph/>");
    if (graph->result->is_measured)
        write_measured(writer);
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++) {
        const struct kernel *kernel = &graph->kernels[id];
        if (!kernel->used)
            continue;
        begin_line(writer, "<kernel");
        write_text(writer->out, "name", kernel->name);
        g_string_append_printf(writer->out, " id=\"%u\" time=\"%s\"", id,
                               format_value(VALUE_DURATION, kernel->duration_ns).text);
        if (kernel->spread_ns > 0)
            write_text(writer->out, "spread", format_value(VALUE_DURATION, kernel->spread_ns).text);
        g_string_append(writer->out, "/>");
    }
    for (guint i = 0; i < graph->buffers->len; i++) {
        const struct buffer *buffer = buffer_at(graph, i);
        if (buffer->creator != NO_INDEX)
            continue;
        begin_line(writer, "<tensor name=\"x%u\"", buffer->number);
        write_layout(writer->out, &buffer->whole);
        g_string_append(writer->out, "/>");
    }
    bool skips = false;
    for (uint32_t i = 0; i < graph->task_count; i++)
        skips |= graph->nodes[i].skipped;
    if (skips)
        begin_line(writer, "<tensor name=\"zero\" type=\"int32\" shape=\"1\"/>");
}

/* A parameter that is left empty gives no attribute. */
static void choose_parameters(struct graph *graph)
{
    uint32_t schedulers = graph->swimlane.schedulers;
    graph->settings[HOST_OPTION_CLUSTERS] = g_strdup_printf("%u", graph->clusters);
    graph->settings[HOST_OPTION_SCHEDULERS] =
        g_strdup_printf("%u", schedulers ? schedulers : RT_SCHEDULERS_MAX);
    graph->settings[HOST_OPTION_AICPU_THREADS] = g_strdup("");
    graph->settings[HOST_OPTION_KERNEL_SCALE] = g_strdup("1");
    graph->settings[HOST_OPTION_KERNEL_TIME] = g_strdup("");
}

static char *parameter_name(const struct host_option *option)
{
    return g_strdelimit(g_strdup(option->name), "-", '_');
}

static void write_parameters(struct writer *writer)
{
    for (size_t id = 0; id < HOST_OPTION_COUNT; id++) {
        const struct host_option *option = &host_options[id];
        if (!writer->graph->settings[id])
            continue;
        g_autofree char *name = parameter_name(option);
        g_string_append_printf(writer->out, "  <param name=\"%s\" value=\"%s\"", name,
                               writer->graph->settings[id]);
        if (option->type == HOST_TYPE_NUMBER && !option->per_ring)
            g_string_append_printf(writer->out, " min=\"%" PRId64 "\" max=\"%" PRId64 "\"",
                                   option->min, option->max);
        write_text(writer->out, "description", option->meaning);
        g_string_append(writer->out, "/>\n");
    }
}

static void write_settings(struct writer *writer, bool of_workload)
{
    for (size_t id = 0; id < HOST_OPTION_COUNT; id++) {
        const struct host_option *option = &host_options[id];
        if (!writer->graph->settings[id] || (option->workloads != NULL) != of_workload)
            continue;
        g_autofree char *name = parameter_name(option);
        g_string_append_printf(writer->out, " %s=\"${%s}\"", option->name, name);
    }
}

static void write_head(struct writer *writer)
{
    const struct graph *graph = writer->graph;
    GString *out = writer->out;
    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<scenario version=\"1\"");
    write_text(out, "name", graph->request->name);
    g_string_append_printf(out,
                           ">\n  <description>An imported graph of %s.</description>\n"
                           "  <!-- The name r2t17 stands for upstream's task id 2 * 2^32 + 17, and "
                           "r2t17.0 for its first output.\n       What the import had to guess:",
                           counted(graph->task_count, "task").text);
    for (guint i = 0; i < graph->result->guesses->len; i++)
        g_string_append_printf(out, "\n       * %s", (char *)graph->result->guesses->pdata[i]);
    g_string_append(out, " -->\n");
    write_parameters(writer);
    g_string_append(out,
                    "  <param name=\"fault\" value=\"none\" description=\"a change to the core: "
                    "a shipped fault, or FILE.patch\"/>\n"
                    "  <platform file=\"a5-fitted\"/>\n"
                    "  <runner>\n"
                    "    <case name=\"imported\">\n"
                    "      <runtime fault=\"${fault}\"");
    write_settings(writer, false);
    g_string_append(out, "/>\n      <workload");
    write_settings(writer, true);
    g_string_append_c(out, '>');
}

void write_scenario(struct graph *graph)
{
    struct writer writer = {graph, graph->result->scenario, WORKLOAD_INDENT, 0};
    choose_parameters(graph);
    guess(graph, "Left out, as upstream does not record them: sync start, async completion, and "
                 "the orchestrator's tensor reads and writes.");
    write_head(&writer);
    write_declarations(&writer);
    write_scope(&writer);
    g_string_append(writer.out, "\n      </workload>\n"
                                "    </case>\n"
                                "  </runner>\n"
                                "  <expect verdict=\"pass\"/>\n"
                                "</scenario>\n");
}
