#include "paper_runtime.h"

#include "host/script.h"
#include "host/workload.h"
#include "port/machine.h"
#include "support/xml/xml.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EXTERNAL_BASE (UINT64_C(1) << 32)
#define HEAP_SPAN (UINT64_C(1) << 40)
#define NOTE(...) g_string_append_printf(current->log, __VA_ARGS__)

static struct rt_orchestrator *current;
static GBytes *script;

struct rt_orchestrator *paper_begin(void)
{
    current = g_new0(struct rt_orchestrator, 1);
    submits_init(&current->submits);
    current->log = g_string_new(NULL);
    return current;
}

void paper_end(struct rt_orchestrator *rt)
{
    submits_clear(&rt->submits);
    g_string_free(rt->log, true);
    g_free(rt);
}

static const struct xml_element *find_workload(const struct xml_element *element)
{
    const struct xml_element *found = xml_is(element, "workload") ? element : NULL;
    for (element = element->children; element && !found; element = element->next)
        found = find_workload(element);
    return found;
}

bool paper_run(struct rt_orchestrator *rt, const char *xml, struct problem *problem)
{
    struct xml_document *document = xml_parse("test.xml", xml, strlen(xml), problem);
    if (!document)
        return false;
    script = workload_compile(find_workload(xml_root(document)), problem);
    xml_free(document);
    if (!script)
        return false;
    script_orchestrate(rt, NULL);
    g_bytes_unref(script);
    return true;
}

const void *machine_input(const char *name, size_t *size)
{
    return strcmp(name, WORKLOAD_INPUT) == 0 ? g_bytes_get_data(script, size) : NULL;
}

static void note_view(const struct rt_tensor *view)
{
    NOTE("%s", element_type_names[view->type]);
    for (uint32_t axis = 0; axis < view->rank; axis++)
        NOTE(" %u/%u", view->shape[axis], view->strides[axis]);
    NOTE(" +%" PRIu64, view->offset);
    if (view->version > 0)
        NOTE(" v%u", view->version);
    if (view->manual_dep)
        NOTE(" manual");
}

static void note_task(const struct rt_task *task, uint64_t id)
{
    NOTE("r%ut%u %d,%d,%d x%u%s%s", RT_TASK_RING(id), RT_TASK_INDEX(id), task->kernels[0],
         task->kernels[1], task->kernels[2], task->block_count, task->sync_start ? " sync" : "",
         task->allow_early_resolve ? " early" : "");
    for (uint32_t i = 0; i < task->dependency_count; i++)
        NOTE(" %s r%ut%u", task->dependencies[i].wait_only ? "waits" : "after",
             RT_TASK_RING(task->dependencies[i].task), RT_TASK_INDEX(task->dependencies[i].task));
    if (task->predicate)
        NOTE(" if [%u] %d %" PRId64, task->predicate->indices[0], task->predicate->comparison,
             task->predicate->constant);
    for (uint32_t i = 0; i < task->arg_count; i++) {
        NOTE("; %s ", argument_kind_names[task->args[i].kind]);
        note_view(task->args[i].tensor);
        if (task->args[i].fill)
            NOTE(" = %" PRIu64, task->args[i].fill_value);
    }
    NOTE("\n");
}

static uint64_t add_task(struct rt_orchestrator *rt, const struct rt_task *task, bool allocation)
{
    uint32_t ring = MIN(rt->depth, RT_RINGS - 1);
    struct submit submit = {.id = task_id(ring, rt->submits.rings[ring]->len),
                            .blocks = MAX(task->block_count, 1),
                            .allocation = allocation,
                            .manual = rt->manual[rt->depth],
                            .early_dispatch = task->allow_early_resolve};
    memcpy(submit.kernels, task->kernels, sizeof submit.kernels);
    submits_add(&rt->submits, submit);
    for (uint32_t i = 0; i < task->arg_count; i++) {
        struct rt_tensor *tensor = task->args[i].tensor;
        if (task->args[i].kind == RT_OUTPUT) {
            tensor->buffer = (ring + 1) * HEAP_SPAN + rt->heap_tops[ring];
            tensor->buffer_size = heap_rounded(tensor->buffer_size);
            tensor->creator = submit.id;
            rt->heap_tops[ring] += tensor->buffer_size;
        }
        g_assert_true(rt_tensor_is_valid(tensor));
        submits_add_arg(&rt->submits, (struct submit_arg){*tensor, task->args[i].kind});
    }
    for (uint32_t i = 0; i < task->dependency_count; i++)
        submits_add_dependency(&rt->submits, task->dependencies[i]);
    note_task(task, submit.id);
    return submit.id;
}

uint64_t rt_submit(struct rt_orchestrator *rt, const struct rt_task *task)
{
    return add_task(rt, task, false);
}

uint64_t rt_alloc_tensors(struct rt_orchestrator *rt, const struct rt_arg *outputs, uint32_t count)
{
    return add_task(rt, &(struct rt_task){.kernels = RT_DUMMY, .args = outputs, .arg_count = count},
                    true);
}

void rt_scope_begin(struct rt_orchestrator *rt, enum rt_scope_mode mode)
{
    rt->manual[++rt->depth] = mode == RT_SCOPE_MANUAL;
    NOTE("begin%s\n", mode == RT_SCOPE_MANUAL ? " manual" : "");
}

void rt_scope_end(struct rt_orchestrator *rt)
{
    if (rt->reuses_heap && rt->depth < RT_RINGS)
        rt->heap_tops[rt->depth] = 0;
    rt->depth--;
    NOTE("end\n");
}

uint64_t rt_get_tensor_data(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                            const uint32_t *indices)
{
    (void)rt;
    NOTE("read byte %" PRIu64 "\n", rt_tensor_element_address(tensor, indices) - tensor->buffer);
    return 0;
}

void rt_set_tensor_data(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                        const uint32_t *indices, uint64_t value)
{
    (void)rt;
    NOTE("write byte %" PRIu64 " = %" PRId64 "\n",
         rt_tensor_element_address(tensor, indices) - tensor->buffer, (int64_t)value);
}

void rt_report_fatal(struct rt_orchestrator *rt, int32_t code, const char *message)
{
    (void)rt;
    NOTE("fatal %d %s\n", code, message);
}

bool rt_is_fatal(const struct rt_orchestrator *rt)
{
    (void)rt;
    return false;
}

void workload_declare_kernel(int32_t id, const struct workload_kernel *kernel)
{
    NOTE("kernel %d %s %" PRId64 "~%" PRId64 "%s", id, kernel->name, kernel->duration_ns,
         kernel->spread_ns, kernel->hangs ? " hangs" : "");
    if (kernel->conditions > 0)
        NOTE(" awaits %u for %" PRId64, kernel->conditions, kernel->transfer_ns);
    NOTE("\n");
}

void workload_describe_task(const struct workload_task *task)
{
    NOTE("takes %" PRId64 ", stores %" PRId64 ", outcome %d\n", task->duration_ns[RT_LANE_AIV0],
         task->value, task->outcome);
}

void workload_note_measured(const struct workload_measured *measured)
{
    NOTE("measured %" PRId64 " %" PRId64 "\n", measured->makespan_ns, measured->kernel_ns);
}

void *workload_buffer(const char *name, uint64_t bytes)
{
    NOTE("tensor %s %" PRIu64 "\n", name, bytes);
    uint64_t address = EXTERNAL_BASE + current->external_top;
    current->external_top += heap_rounded(bytes);
    return GSIZE_TO_POINTER(address);
}

void workload_trust_graph(void)
{
    NOTE("trusted\n");
}

void workload_compute(int64_t duration_ns)
{
    NOTE("compute %" PRId64 "\n", duration_ns);
}

void workload_fail(const char *format, ...)
{
    fputs(format, stderr);
    abort();
}
