#include "checks.h"
#include "input/scenario/expectation.h"

static struct scenario *with_row(const char *row)
{
    struct problem problem;
    g_autofree char *text =
        g_strconcat("<scenario version='1'><runner><case><program file='a.so'/></case></runner>",
                    row, "</scenario>", NULL);
    struct scenario *scenario = scenario_parse("s.xml", text, strlen(text), NULL, &problem);
    g_assert(scenario);
    return scenario;
}

TEST(each_condition_can_fail)
{
    static const struct case_info job = {.started_ns = 1000};
    static const struct process_info processes[2];
    static const struct milestone milestones[] = {
        {"launched", 0, 2000}, {"launched", 1, 5000}, {"up", 0, 5100}, {"up", 1, 5200}};
    static const struct run_result crash = {
        .verdict = VERDICT_CRASH,
        .status = -11,
        .virtual_ns = 6000,
        .output = "1\0 passed",
        .output_size = 9,
        .cases = &job,
        .processes = processes,
        .milestones = milestones,
        .milestone_count = G_N_ELEMENTS(milestones),
    };
    static const struct {
        const char *row;
        enum run_match match;
        const char *why;
    } rows[] = {
        {"<expect verdict='crash' status='-11' output='passed' time='6us'/>", RUN_MATCHES, ""},
        {"<expect verdict='fail' no-output='failed'/>", RUN_MATCHES, ""},
        {"<expect verdict='timeout'/>", RUN_FORBIDDEN, "verdict crash"},
        {"<expect verdict='timeout' others='crash'/>", RUN_DIFFERS, "verdict crash"},
        {"<expect verdict='pass'/>", RUN_DIFFERS, "verdict crash"},
        {"<expect verdict='crash' status='124'/>", RUN_DIFFERS, "status -11"},
        {"<expect verdict='any'><output>x</output></expect>", RUN_DIFFERS,
         "the output lacks \"x\""},
        {"<expect verdict='any' no-output='pass'/>", RUN_DIFFERS, "the output holds \"pass\""},
        {"<expect verdict='any' time='..5us'/>", RUN_DIFFERS, "it took 6.00 us"},
        {"<expect verdict='any'><milestone name='up' time='4.1us..4.2us'/></expect>", RUN_MATCHES,
         ""},
        {"<expect verdict='any'><milestone name='up' since='launched' time='..1us'/></expect>",
         RUN_DIFFERS, "\"up\" took 3.10 us"},
        {"<expect verdict='any'><milestone name='down'/></expect>", RUN_DIFFERS,
         "no milestone \"down\""},
    };
    FOR_EACH_ROW (row, rows) {
        char why[MISMATCH_TEXT_MAX];
        struct scenario *scenario = with_row(row->row);
        assert_int_equal(expectation_match(scenario->expectations, &crash, why), row->match);
        assert_string_equal(why, row->why);
        scenario_free(scenario);
    }
}

TEST(rates_include_their_ends)
{
    static const struct {
        const char *row;
        uint64_t least, most, settled_from; /* matches among 200 runs */
    } rows[] = {
        {"<expect verdict='pass'/>", 200, 200, 201},
        {"<expect verdict='fail' rate='0'/>", 0, 0, 201},
        {"<expect verdict='fail' rate='15%..0.95'/>", 30, 190, 201},
        {"<expect verdict='fail' at-least='2'/>", 2, 200, 2},
        {"<expect verdict='fail' at-least='1' rate='..3%'/>", 1, 6, 201},
    };
    FOR_EACH_ROW (row, rows) {
        struct scenario *scenario = with_row(row->row);
        for (uint64_t matches = 0; matches <= 200; matches++) {
            assert_int_equal(expectation_holds(scenario->expectations, 200, matches),
                             row->least <= matches && matches <= row->most);
            assert_int_equal(expectation_settled(scenario->expectations, matches),
                             matches >= row->settled_from);
        }
        scenario_free(scenario);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_condition_can_fail),
        cmocka_unit_test(rates_include_their_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
