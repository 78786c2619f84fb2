/* Seeded orchestrations go through deps.json, the import and the compiler, and must come back. */
#include "host/workload.h"
#include "paper_runtime.h"
#include "workload/import/import.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { GRAPHS = 50, STEPS = 120, TENSORS_MAX = 512, ARGS_MAX = 5, EXTERNALS = 3, DEPTH_MAX = 6 };

struct features {
    bool manual_scopes, manual_views, reused_heap, escapes;
};

struct maker {
    struct features features;
    GRand *random;
    struct rt_orchestrator *rt;
    struct rt_tensor tensors[TENSORS_MAX];
    uint32_t tensor_count, scope_starts[DEPTH_MAX + 1];
};

static uint32_t below(struct maker *maker, uint32_t bound)
{
    return (uint32_t)g_rand_int_range(maker->random, 0, (gint32)bound);
}

static struct rt_tensor new_tensor(struct maker *maker)
{
    uint32_t shape[] = {1 + below(maker, 40), 4 * (1 + below(maker, 6))};
    return rt_tensor_make(0, below(maker, 2) ? RT_FLOAT32 : RT_FLOAT16, 1 + below(maker, 2), shape);
}

static struct rt_tensor some_view(struct maker *maker)
{
    uint32_t recent = MIN(maker->tensor_count, 6);
    struct rt_tensor view =
        maker->tensors[below(maker, 3) ? maker->tensor_count - 1 - below(maker, recent)
                                       : below(maker, maker->tensor_count)];
    uint32_t axis = below(maker, view.rank), begin = below(maker, view.shape[axis]);
    if (below(maker, 2))
        view =
            rt_tensor_slice(&view, axis, begin, begin + 1 + below(maker, view.shape[axis] - begin),
                            1 + below(maker, 5) / 4);
    if (below(maker, 10) == 0)
        view = rt_tensor_transpose(&view, 0, view.rank - 1U);
    view.version = below(maker, 12) == 0;
    view.manual_dep = maker->features.manual_views && below(maker, 6) == 0;
    return view;
}

static void submit_some(struct maker *maker, bool allocation)
{
    struct rt_tensor views[ARGS_MAX];
    struct rt_arg args[ARGS_MAX];
    struct rt_dependency dependencies[2];
    uint32_t earlier = maker->rt->submits.tasks->len;
    struct rt_task task = {.kernels = RT_AIV((int32_t)below(maker, 3) - 1),
                           .args = args,
                           .arg_count = allocation + below(maker, ARGS_MAX),
                           .dependencies = dependencies,
                           .dependency_count = earlier > 0 ? below(maker, 5) / 2 : 0};
    for (uint32_t i = 0; i < task.arg_count; i++) {
        args[i] = rt_argument(allocation ? RT_OUTPUT : below(maker, ARGUMENT_KINDS), &views[i]);
        views[i] = args[i].kind == RT_OUTPUT ? new_tensor(maker) : some_view(maker);
    }
    for (uint32_t i = 0; i < task.dependency_count; i++)
        dependencies[i] = (struct rt_dependency){
            submit_at(&maker->rt->submits, earlier - 1 - below(maker, MIN(earlier, 8)))->id,
            below(maker, 2)};
    if (allocation)
        rt_alloc_tensors(maker->rt, args, task.arg_count);
    else
        rt_submit(maker->rt, &task);
    for (uint32_t i = 0; i < task.arg_count && maker->tensor_count < TENSORS_MAX; i++)
        if (args[i].kind == RT_OUTPUT)
            maker->tensors[maker->tensor_count++] = views[i];
}

static void take_step(struct maker *maker)
{
    struct rt_orchestrator *rt = maker->rt;
    uint32_t choice = below(maker, 12);
    if (choice == 0 && rt->depth < DEPTH_MAX) {
        bool manual = rt->manual[rt->depth] || (maker->features.manual_scopes && below(maker, 2));
        rt_scope_begin(rt, manual ? RT_SCOPE_MANUAL : RT_SCOPE_AUTO);
        maker->scope_starts[rt->depth] = maker->tensor_count;
    } else if (choice == 1 && rt->depth > 0) {
        if (!maker->features.escapes)
            maker->tensor_count = maker->scope_starts[rt->depth];
        rt_scope_end(rt);
    } else {
        submit_some(maker, choice == 2);
    }
}

static char *deps_of(const struct rt_orchestrator *rt)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    submits_print(&rt->submits, out);
    fclose(out);
    return text;
}

static struct rt_orchestrator *make_graph(uint32_t seed, struct features features)
{
    g_autofree struct maker *maker = g_new0(struct maker, 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    maker->features = features;
    maker->random = random;
    maker->rt = paper_begin();
    maker->rt->reuses_heap = features.reused_heap;
    for (; maker->tensor_count < EXTERNALS; maker->tensor_count++) {
        struct rt_tensor *tensor = &maker->tensors[maker->tensor_count];
        *tensor = new_tensor(maker);
        tensor->buffer = (uintptr_t)workload_buffer("", tensor->buffer_size);
    }
    for (uint32_t step = 0; step < STEPS; step++)
        take_step(maker);
    return maker->rt;
}

struct pairs {
    const struct submits *submits;
    GPtrArray *texts;
};

static void add_pair(void *context, const struct derived_edge *edge)
{
    struct pairs *pairs = context;
    if (edge->first)
        g_ptr_array_add(pairs->texts,
                        g_strdup_printf("%" PRIx64 ">%" PRIx64,
                                        submit_at(pairs->submits, edge->producer)->id,
                                        submit_at(pairs->submits, edge->consumer)->id));
}

static gint compare_texts(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *pairs_of(const struct rt_orchestrator *rt)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    submits_derive(&rt->submits, add_pair, &(struct pairs){&rt->submits, texts});
    g_ptr_array_sort(texts, compare_texts);
    g_ptr_array_add(texts, NULL);
    return g_strjoinv(" ", (char **)texts->pdata);
}

static bool import_text(const char *deps, size_t size, struct import_result *result,
                        struct problem *problem)
{
    struct import_request request = {.deps = {"deps.json", deps, size}, .name = "test"};
    return import_traces(&request, result, problem);
}

/* Gives how many edges had to be made explicit, in thousandths. */
static uint64_t round_trips(struct features features)
{
    uint64_t added = 0, all = 0;
    for (uint32_t seed = 1; seed <= GRAPHS; seed++) {
        struct rt_orchestrator *rt = make_graph(seed, features);
        char *deps = deps_of(rt);
        g_autofree char *expected = pairs_of(rt);
        paper_end(rt);

        struct import_result result;
        struct problem problem;
        rt = paper_begin();
        if (!import_text(deps, strlen(deps), &result, &problem) ||
            !paper_run(rt, result.scenario->str, &problem))
            fail_msg("seed %u: line %u: %s", seed, problem.line, problem.cause);
        g_autofree char *derived = pairs_of(rt);
        if (strcmp(derived, expected) != 0)
            fail_msg("seed %u: the pairs differ", seed);
        added += result.added_edges;
        for (const char *pair = strchr(derived, '>'); pair; pair = strchr(pair + 1, '>'))
            all++;
        import_result_clear(&result);
        paper_end(rt);
        free(deps);
    }
    return (1000 * added + all - 1) / all;
}

static void the_core_derives_the_edges_of_automatic_scopes(void **state)
{
    (void)state;
    assert_in_range(round_trips((struct features){0}), 0, 5);
}

static void manual_scopes_and_views_come_back(void **state)
{
    (void)state;
    assert_in_range(round_trips((struct features){.manual_scopes = true, .manual_views = true}), 0,
                    10);
}

static void false_edges_from_reused_addresses_are_kept(void **state)
{
    (void)state;
    assert_true(round_trips((struct features){true, true, .reused_heap = true}) > 0);
}

static void tensors_may_outlive_their_scopes(void **state)
{
    (void)state;
    assert_true(round_trips((struct features){true, true, true, .escapes = true}) > 0);
}

/* No edge here names a tensor, and the external ones are aligned as on hardware. */
static const char manual_attention[] =
    "<workload><kernel name='k'/><tensor name='keys' shape='64, 256'/>"
    "<tensor name='values' shape='64, 256'/><tensor name='out' shape='64, 256'/>"
    "<for index='s' count='6'><scope mode='manual'>"
    "  <allocate><output name='sum' shape='4, 256'/><output name='top' shape='16'/></allocate>"
    "  <for index='b' count='1 + s % 3'>"
    "    <task name='qk' aic='k'><input tensor='keys[b]'/><output name='score' shape='512'/></task>"
    "    <task name='softmax' aiv='k' after='qk'><input tensor='score'/>"
    "      <output name='weights' shape='512'/><output name='peak' shape='16'/></task>"
    "    <task name='pv' aic='k' after='softmax'><input tensor='weights'/>"
    "      <input tensor='values[b]'/><output name='part' shape='4, 256'/></task>"
    "    <task name='update{b}' aiv='k' after='pv update{max(b - 1, 0)..b - 1}'>"
    "      <input tensor='peak'/><input tensor='part'/>"
    "      <inout tensor='top'/><inout tensor='sum'/><inout tensor='out[s]'/></task>"
    "  </for>"
    "</scope></for></workload>";

/* The calls from the first scope on, and each argument's maker. */
static char *structure_of(const char *xml, bool reuses_heap, char **deps)
{
    struct rt_orchestrator *rt = paper_begin();
    struct problem problem;
    rt->reuses_heap = reuses_heap;
    assert_true(paper_run(rt, xml, &problem));
    GString *structure = g_string_new(strstr(rt->log->str, "begin"));
    for (guint i = 0; i < rt->submits.args->len; i++)
        g_string_append_printf(
            structure, " %" PRIx64,
            g_array_index(rt->submits.args, struct submit_arg, i).tensor.creator);
    if (deps)
        *deps = deps_of(rt);
    paper_end(rt);
    return g_string_free(structure, false);
}

static void addresses_alone_give_back_a_manual_graph(void **state)
{
    (void)state;
    for (int reuses_heap = 0; reuses_heap <= 1; reuses_heap++) {
        char *deps;
        g_autofree char *expected = structure_of(manual_attention, reuses_heap, &deps);
        struct import_result result;
        struct problem problem;
        assert_true(import_text(deps, strlen(deps), &result, &problem));
        g_autofree char *imported = structure_of(result.scenario->str, false, NULL);
        assert_string_equal(imported, expected);
        import_result_clear(&result);
        free(deps);
    }
}

static const char small[] =
    "{\"tasks\":[{\"task_id\":0,\"kernel_ids\":[-1,0,-1],\"args\":[{\"type\":\"INOUT\",\n"
    "\"tensor_id\":18446744073709551615,\"shape\":[4],\"strides\":[1]}],\"new\":{\"é\":[null]}},\n"
    "{\"task_id\":\"1\",\"kernel_ids\":[-1,0,-1],\"args\":[{\"type\":\"INPUT\",\n"
    "\"tensor_id\":18446744073709551614,\"shape\":[4],\"strides\":[1]}]}],\"edges\":[],\n"
    "\"tensors\":[{\"tensor_id\":-1,\"buffer_addr\":16,\"buffer_numel\":8,\"dtype\":\"INT8\"},\n"
    "{\"tensor_id\":\"18446744073709551614\",\"buffer_addr\":48,\"buffer_numel\":9.0}]}";

static void ids_keep_all_their_bits(void **state)
{
    struct import_result result;
    struct problem problem;
    (void)state;
    assert_true(import_text(small, strlen(small), &result, &problem));
    assert_non_null(
        strstr(result.scenario->str, "<tensor name=\"x0\" type=\"int8\" shape=\"8\"/>"));
    assert_non_null(
        strstr(result.scenario->str, "<tensor name=\"x1\" type=\"uint8\" shape=\"9\"/>"));
    import_result_clear(&result);
}

static void every_cut_is_named_as_one(void **state)
{
    (void)state;
    for (size_t size = 1; size < strlen(small); size++) {
        struct import_result result;
        struct problem problem;
        assert_false(import_text(small, size, &result, &problem));
        if (strcmp(problem.cause, "the file is cut off") != 0)
            fail_msg("after %zu bytes: %s", size, problem.cause);
    }
}

static void a_damaged_file_is_refused_or_gives_a_workload(void **state)
{
    struct rt_orchestrator *rt = make_graph(1, (struct features){true, true, true, true});
    char *deps = deps_of(rt);
    size_t size = strlen(deps);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint32_t accepted = 0;
    (void)state;
    paper_end(rt);
    for (uint32_t trial = 0; trial < GRAPHS; trial++) {
        g_autofree char *damaged = g_strdup(deps);
        for (uint32_t changes = 0; changes < 3;) {
            char *byte = &damaged[g_rand_int_range(random, 0, (gint32)size)];
            changes += g_ascii_isdigit(*byte);
            if (g_ascii_isdigit(*byte))
                *byte = (char)g_rand_int_range(random, '1', '9' + 1);
        }
        struct import_result result;
        struct problem problem;
        if (!import_text(damaged, size, &result, &problem))
            continue;
        accepted++;
        rt = paper_begin();
        if (!paper_run(rt, result.scenario->str, &problem))
            fail_msg("trial %u: line %u: %s", trial, problem.line, problem.cause);
        paper_end(rt);
        import_result_clear(&result);
    }
    assert_in_range(accepted, 1, GRAPHS - 1);
    free(deps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_core_derives_the_edges_of_automatic_scopes),
        cmocka_unit_test(manual_scopes_and_views_come_back),
        cmocka_unit_test(false_edges_from_reused_addresses_are_kept),
        cmocka_unit_test(tensors_may_outlive_their_scopes),
        cmocka_unit_test(addresses_alone_give_back_a_manual_graph),
        cmocka_unit_test(ids_keep_all_their_bits),
        cmocka_unit_test(every_cut_is_named_as_one),
        cmocka_unit_test(a_damaged_file_is_refused_or_gives_a_workload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
