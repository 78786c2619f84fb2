#include "paper_runtime.h"
#include "workload/compile/expression.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static bool evaluate(const char *text, int64_t *value, struct problem *problem)
{
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(struct variable));
    g_array_append_vals(variables, (struct variable[]){{"i", 7}, {"order", 2}, {"i", 3}}, 3);
    struct scanner scanner = {.next = text, .variables = variables, .problem = problem};
    return scan_expression(&scanner, value) && scan_end(&scanner);
}

static void expressions_have_their_usual_values(void **state)
{
    static const struct {
        const char *text;
        int64_t value;
    } rows[] = {
        {"1 + 2*i", 7},
        {"(1+2) * i", 9},
        {"10 - 4 - i", 3},
        {"-7 / 2", -4},
        {"(0 - 1) % 4", 3},
        {"0x10 + 1e3 + 1_000", 2016},
        {"min(i, 2) + max(i, 2)", 5},
        {"i <= 3 and not i == 2", 1},
        {"0 or order", 1},
        {"i == 3 or 1 / 0", 1},
        {"i != 3 and 1 % 0", 0},
    };
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct problem problem;
        int64_t value = 0;
        assert_true(evaluate(rows[i].text, &value, &problem));
        assert_int_equal(value, rows[i].value);
    }
}

static void bad_expressions_are_refused(void **state)
{
    g_autofree char *deep = g_strnfill(1000, '(');
    const char *const rows[][2] = {
        {"1 +", "expected a number or a variable at the end"},
        {"1 2", "expected nothing more at \"2\""},
        {"i / 0", "division by zero"},
        {"0x4000000000000000 * 2", "the value does not fit in 64 bits"},
        {"(-0x7fffffffffffffff - 1) / -1", "the value does not fit in 64 bits"},
        {"ordre", "unknown variable \"ordre\""},
        {deep, "the expression nests more than 64 deep"},
    };
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct problem problem;
        int64_t value = 0;
        assert_false(evaluate(rows[i][0], &value, &problem));
        assert_string_equal(problem.cause, rows[i][1]);
    }
}

static void assert_calls(const char *body, const char *calls)
{
    g_autofree char *xml = g_strconcat("<workload>", body, "</workload>", NULL);
    struct rt_orchestrator *rt = paper_begin();
    struct problem problem;
    if (!paper_run(rt, xml, &problem))
        fail_msg("%s", problem.cause);
    assert_string_equal(rt->log->str, calls);
    paper_end(rt);
}

static void views_have_the_geometry_that_they_name(void **state)
{
    (void)state;
    assert_calls("<tensor name='x' type='INT16' shape='8, 4*4'/>"
                 "<view name='rows' tensor='x[2:6]' version='1'/>"
                 "<dummy>"
                 "  <input tensor='rows[1, 4:]'/>"
                 "  <inout tensor='x[::3, :8]' manual-dep='on'/>"
                 "  <output-existing tensor='x' permute='1, 0'/>"
                 "  <no-dep tensor='rows' shape='2, 32'/>"
                 "  <input tensor='x' type='int8' shape='3' strides='100' offset='5'/>"
                 "  <output shape='2, 3' fill='9'/>"
                 "</dummy>",
                 "tensor x 256\n"
                 "r0t0 -1,-1,-1 x1; input int16 1/16 12/1 +52 v1; inout int16 3/48 8/1 +0 manual; "
                 "output-existing int16 16/1 8/16 +0; no-dep int16 2/32 32/1 +32 v1; "
                 "input int8 3/100 +5; output float32 2/3 3/1 +0 = 9\n");
}

static void loops_unroll_into_tasks_and_scopes(void **state)
{
    (void)state;
    assert_calls("<kernel name='a'/><kernel name='b' id='0' time='5us' spread='1us' hangs='on'/>"
                 "<for index='i' count='3' from='10' step='-5'>"
                 "  <let name='n' value='i / 5'/>"
                 "  <if test='n == 1'><scope mode='manual'><task name='t{n}' aic='a'/></scope></if>"
                 "  <else><task name='t{n}' aiv='b' blocks='n + 1'/></else>"
                 "</for>"
                 "<task aic='a' aiv='a' aiv1='b' after='t{1..2} t{5..4}' sync-start='on'"
                 "      early-dispatch='on'><after tasks='t0' retain='off'/></task>",
                 "kernel 0 b 5000~1000 hangs\n"
                 "kernel 1 a 2000~0\n"
                 "r0t0 -1,0,-1 x3\n"
                 "begin manual\nr1t0 1,-1,-1 x1\nend\n"
                 "r0t1 -1,0,-1 x1\n"
                 "r0t2 1,1,0 x1 sync early after r1t0 after r0t0 waits r0t1\n");
}

static void the_orchestrator_reads_writes_and_tests_elements(void **state)
{
    (void)state;
    assert_calls("<trust-graph/><kernel name='k' transfer='3us'/>"
                 "<tensor name='flags' type='int32' shape='4'/>"
                 "<write tensor='flags[3]' value='-2'/><read tensor='flags[1]' expect='0'/>"
                 "<task aiv='k' predicate='flags[3] &gt;= -2' expect='run' time='{2 * 4}us'"
                 "      stores='6'><inout tensor='flags'/></task>"
                 "<compute time='1ms'/><fatal message='enough'/>",
                 "trusted\nkernel 0 k 2000~0 awaits 1 for 3000\ntensor flags 16\n"
                 "write byte 12 = -2\nread byte 4\n"
                 "takes 8000, stores 6, outcome 1\n"
                 "r0t0 -1,0,-1 x1 if [3] 4 -2; inout int32 4/1 +0\n"
                 "compute 1000000\nfatal 9 enough\n");
}

static void an_output_takes_its_name_after_the_submit(void **state)
{
    struct rt_orchestrator *rt = paper_begin();
    struct problem problem;
    (void)state;
    assert_true(paper_run(rt,
                          "<workload><allocate><output name='x' shape='4'/></allocate>"
                          "<for count='2'><dummy><output name='x' shape='4'/><input tensor='x'/>"
                          "</dummy></for></workload>",
                          &problem));
    assert_int_equal(submit_arg_at(&rt->submits, 1, 1)->tensor.creator, 0);
    assert_int_equal(submit_arg_at(&rt->submits, 2, 1)->tensor.creator, 1);
    paper_end(rt);
}

static void mistakes_are_named_with_their_line(void **state)
{
    static const char *const rows[][2] = {
        {"<for count='0'><tsak/></for>", "unknown element <tsak>"},
        {"<task aiv='ad'/>", "unknown kernel \"ad\""},
        {"<task/>", "<task> has no kernel"},
        {"<else/>", "<else> must come right after an <if>"},
        {"<kernel name='add'/>", "two kernels are named \"add\""},
        {"<kernel name='k' time='1us' spread='2us'/>", "the spread is more than"},
        {"<tensor name='x' shape='1'/>", "\"x\" was already named on line 1"},
        {"<tensor name='y' shape='4 4'/>", "expected \",\" at \"4\""},
        {"<tensor name='y' shape='1e6, 1e6'/>", "a tensor holds at most"},
        {"<for index='i' count='9'><view name='v' tensor='x[i]'/></for>",
         "an index is 8, and must be from 0 to 7 (where i = 8)"},
        {"<view name='v' tensor='x[0, 0, 0]'/>", "more indices than the tensor has axes"},
        {"<view name='v' tensor='x' offset='1'/>", "reaches past the end"},
        {"<view name='v' tensor='x[:, :2]' shape='16'/>", "only a dense view can be reshaped"},
        {"<view name='v' tensor='x' permute='0, 0'/>", "names axis 0 twice"},
        {"<scope><allocate><output name='t' shape='1'/></allocate></scope><read tensor='t[0]'/>",
         "the scope of \"t\", made on line 2, has ended"},
        {"<read tensor='x[0]'/>", "expected an index for each axis"},
        {"<dummy name='d' after='d'/>", "unknown task \"d\""},
        {"<dummy><for count='33'><input tensor='x'/></for></dummy>", "at most 32 tensors"},
        {"<task aiv='add' stores='1'/>", "the task writes no tensor"},
        {"<task aiv='add' predicate='x[0, 0] = 1'/>", "expected one of =="},
        {"<allocate/>", "<allocate> needs an <output>"},
        {"<scope mode='manual'><scope/></scope>", "cannot be opened inside a manual one"},
        {"<for count='1e7'><scope><dummy/></scope></for>", "at most 2,097,152 tasks"},
        {"<for count='1e4'><for count='1e4'/></for>", "the loops unroll to more than"},
    };
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *xml =
            g_strconcat("<workload><kernel name='add'/><tensor name='x' shape='8, 8'/>\n",
                        rows[i][0], "</workload>", NULL);
        struct rt_orchestrator *rt = paper_begin();
        struct problem problem;
        assert_false(paper_run(rt, xml, &problem));
        if (!strstr(problem.cause, rows[i][1]) || problem.line != 2)
            fail_msg("%s gave line %u: %s", rows[i][0], problem.line, problem.cause);
        paper_end(rt);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_usual_values),
        cmocka_unit_test(bad_expressions_are_refused),
        cmocka_unit_test(views_have_the_geometry_that_they_name),
        cmocka_unit_test(loops_unroll_into_tasks_and_scopes),
        cmocka_unit_test(the_orchestrator_reads_writes_and_tests_elements),
        cmocka_unit_test(an_output_takes_its_name_after_the_submit),
        cmocka_unit_test(mistakes_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
