#include "checks.h"
#include "input/scenario/expectation.h"
#include "support/paths.h"
#include "support/xml/xml.h"

static struct problem problem;

#define SCENARIO(body) "<scenario version='1'>" body "</scenario>"
#define CASE(body) "<runner><case>" body "</case></runner>"
#define PROGRAM CASE("<program file='a.so'/>")

static const char FULL[] = SCENARIO(
    "<description> Two\n  lines. </description>"
    "<param name='workers' value='2' min='1' max='8'/>"
    "<param name='remedy' value='none' values='none join lock'/>"
    "<param name='fixed' value='0' values='0 1'/>"
    "<param name='total' value='${workers}0'/><param name='cpus' value=''/>"
    "<platform file='a5' cpus='${cpus}'><set host='aicore' property='jitter' "
    "value='5%'/></platform>"
    "<defaults strategy='PCT' memory='Weak' races='no' max-steps='1e6'/>"
    "<runner max-parallel='3' case-timeout='2min' timeout='600 s'>"
    "<case name='programs' copies='${total}'>"
    "<program name='parent' file='src/m.c' args=\"-n 'a b' #1 $${x}\" flags='-Iinc -I /abs -DN=1'>"
    "<arg value='--${remedy}' if='remedy = join | lock'/><arg value='' unless='fixed'/>"
    "<env name='LEVEL' value='${fixed ? high : remedy=join ? middle : low}'/>"
    "<source file='more.cpp'/></program>"
    "<program name='worker' file='w.so' args='${rank}' copies='${workers}' parent='parent'"
    " host='aicpu' start-after='${rank}ms' kill-at='1ms..2ms'/></case>"
    "<case devices='2'><runtime fault='${fixed ? none : Old}' clusters='0x4' heap='64KiB'"
    " task-window='4,8, 16,32' startup-spin='BARE' serial-orchestration='true'/>"
    "<workload name='paged-attention' blocks='7'/></case></runner>"
    "<load threads='2' busy='5ms' idle='20ms' yields='on'/><load threads='0'/>"
    "<pause thread='w*' at='f' occurrence='every' for='1s' until='m.c:8' until-thread='main'/>"
    "<expect seeds='1..5' set='remedy=lock fixed=1' cpus='2' verdict='crash|Timeout' rate='..3%'/>"
    "<expect long-seeds='1..9' verdict='fail' at-least='1' status='-11'/>");

static struct scenario *parse(const char *text, const char *const *settings)
{
    return scenario_parse("dir/s.xml", text, strlen(text), settings, &problem);
}

static struct scenario *must_parse(const char *text, const char *const *settings)
{
    struct scenario *scenario = parse(text, settings);
    if (!scenario)
        fail_msg("%u: %s", problem.line, problem.cause);
    g_assert(scenario);
    return scenario;
}

static void assert_words(const char *const *words, const char *joined)
{
    g_autofree char *text = g_strjoinv("|", (char **)words);
    assert_string_equal(text, joined);
}

TEST(programs)
{
    struct scenario *scenario = must_parse(FULL, NULL);
    const struct scenario_case *job = &scenario->cases[0];
    const struct scenario_process *parent = &job->processes[0], *last = &job->processes[2];

    assert_int_equal(job->copies, 20);
    assert_int_equal(job->process_count, 3);
    assert_words(parent->argv, "m|-n|a b|#1|${x}|");
    assert_words(parent->environment, "LEVEL=low");
    assert_words(scenario->guests[parent->guest].sources, "dir/src/m.c|dir/more.cpp");
    assert_words(scenario->guests[parent->guest].flags, "-Idir/inc|-I|/abs|-DN=1");
    assert_int_equal(parent->spec.parent, -1);
    assert_false(parent->spec.killed);

    assert_string_equal(last->spec.name, "worker 1");
    assert_string_equal(last->spec.host, "aicpu");
    assert_string_equal(scenario->guests[last->guest].library, "dir/w.so");
    assert_words(last->argv, "w|1");
    assert_int_equal(last->spec.parent, 0);
    assert_int_equal(last->spec.start_after_ns, 1000000);
    assert_true(last->spec.killed);
    assert_int_equal(last->spec.kill_latest_ns, 2000000);
    assert_int_equal(scenario->guest_count, 3);
    scenario_free(scenario);
}

TEST(runtime)
{
    struct scenario *scenario = must_parse(FULL, NULL);
    const struct scenario_process *device = &scenario->cases[1].processes[1];

    assert_string_equal(device->spec.name, "device 1");
    assert_words(device->argv,
                 "runtime|--workload=paged-attention|--clusters=4|--startup-spin=bare|"
                 "--serial-orchestration=on|--task-window=4,8,16,32|--heap=65536|--blocks=7");
    assert_string_equal(scenario->guests[device->guest].library,
                        BUILD_FOLDER "/lib/a5des/guests/runtime-old.so");
    scenario_free(scenario);
}

TEST(settings_and_rows)
{
    struct scenario *scenario = must_parse(FULL, NULL);
    const struct run_settings *defaults = &scenario->defaults;
    const struct expectation *rows = scenario->expectations;

    assert_string_equal(scenario->name, "s");
    assert_string_equal(scenario->description, "Two lines.");
    assert_string_equal(defaults->strategy, "pct");
    assert_true(defaults->memory == MEMORY_WEAK && defaults->races == RACES_OFF);
    assert_true(defaults->cpus == 0 && defaults->steps_max == 1000000);
    assert_int_equal(defaults->timeout_ns, 600000000000);
    assert_int_equal(scenario->case_timeout_ns, 120000000000);
    assert_int_equal(scenario->max_parallel, 3);
    assert_int_equal(scenario->load_count, 1);
    assert_true(scenario->loads->yields && scenario->loads->idle_ns == 20000000);
    assert_int_equal(scenario->pauses->occurrence, 0);
    assert_string_equal(scenario->pauses->until.location, "m.c:8");

    assert_string_equal(rows[0].label, "remedy=lock fixed=1 --cpus 2");
    assert_string_equal(rows[0].claim, "crash or timeout in 0 to 3 % of runs");
    assert_int_equal(rows[0].long_seeds.max, 5);
    assert_string_equal(rows[1].claim, "a failure with status -11 in at least 1 run");
    assert_true(rows[1].seeds.max < rows[1].seeds.min && rows[1].long_seeds.max == 9);

    struct platform_file *own = scenario_platform(scenario, NULL, &problem);
    struct platform_file *plain = scenario_platform(scenario, "a5", &problem);
    assert_non_null(strstr(own->engine_text, "id=\"jitter\" value=\"50\""));
    assert_null(strstr(plain->engine_text, "jitter"));
    assert_null(scenario_platform(scenario, "ci-runner", &problem));
    assert_problem(&problem, "*no host*\"aicpu\"*");
    platform_free(own);
    platform_free(plain);
    scenario_free(scenario);
}

TEST(parameters_choose)
{
    struct scenario *first = must_parse(FULL, NULL);
    struct scenario *scenario =
        must_parse(first->text, NAMES("workers=1", "remedy=JOIN", "workers= 3 ", "cpus=2"));
    assert_string_equal(scenario->text, first->text);
    assert_int_equal(scenario->cases[0].copies, 30);
    assert_int_equal(scenario->defaults.cpus, 2);
    assert_words(scenario->cases[0].processes->argv, "m|-n|a b|#1|${x}|--join|");
    assert_words(scenario->cases[0].processes->environment, "LEVEL=middle");
    scenario_free(first);
    scenario_free(scenario);

    scenario = must_parse(FULL, NAMES("fixed=true"));
    assert_string_equal(scenario->parameters[2].value, "1");
    assert_null(scenario->guests[2].fault);
    scenario_free(scenario);
}

TEST(bad_settings)
{
    static const struct {
        const char *setting, *message;
    } rows[] = {
        {"wrokers=1", "*unknown parameter \"wrokers\"; did you mean \"workers\"?"},
        {"workers=9", "*setting workers=9: \"9\" is too large; the most is 8"},
        {"remedy=jion", "*did you mean \"join\"?"},
        {"workers", "*no \"=\"*"},
        {"cpus=many", "*<platform cpus>: \"many\" is not an integer*"},
    };
    FOR_EACH_ROW (row, rows) {
        assert_null(parse(FULL, NAMES(row->setting)));
        assert_problem(&problem, row->message);
    }
    assert_null(parse(SCENARIO("<param name='n' value='1'/>" PROGRAM), NAMES("n=2")));
    assert_problem(&problem, "*nothing in the scenario uses*");
}

#define SWITCHED "<param name='on' value='0'/>"

TEST(bad_scenarios)
{
    static const struct {
        const char *text, *message;
    } rows[] = {
        {"<scenario version='2'><novelty/></scenario>", "1: *version 2*newer a5des"},
        {"<scenario/>", "1: *lacks the attribute \"version\"*"},
        {"<platform/>", "1: this is no scenario*--platform"},
        {SCENARIO(""), "1: the scenario runs nothing*"},
        {SCENARIO("\n<runer/>"), "2: unknown element <runer>*did you mean \"runner\"?"},
        {SCENARIO("<case/>"), "1: *move it into <runner>"},
        {SCENARIO("<runner\nmax_parallel='1'/>"), "2: *did you mean \"max-parallel\"?"},
        {SCENARIO("<runner\n\ntimeout='600'/>"), "3: <runner timeout>: *no unit*"},
        {SCENARIO(PROGRAM "\n" PROGRAM), "2: a second <runner>*"},
        {SCENARIO(PROGRAM "oops"), "1: *stray text \"oops\"*"},
        {SCENARIO(SWITCHED PROGRAM "<load if='on' thraeds='1'/>"), "*did you mean \"threads\"?"},
        {SCENARIO(SWITCHED PROGRAM "<load threads='${on ? ${nn} : 1}'/>"), "*parameter \"nn\"*"},
        {SCENARIO(SWITCHED PROGRAM "<load threads='1' if='${on}'/>"), "*not a condition*"},
        {SCENARIO(SWITCHED PROGRAM "<load threads='${on'/>"), "*lacks its \"}\"*"},
        {SCENARIO(SWITCHED SWITCHED), "*declared twice*"},
        {SCENARIO(PROGRAM "<load threads='${rank}'/>"), "*unknown parameter \"rank\"*"},
        {SCENARIO(PROGRAM "<pause at='f'/>"), "*never ends*"},
        {SCENARIO(PROGRAM "<expect verdict='timout'/>"), "*did you mean \"timeout\"?"},
        {SCENARIO(PROGRAM "<expect verdict='pass' rate='15'/>"), "*too large; the most is 1"},
        {SCENARIO(PROGRAM "<expect verdict='pass' seeds='1..'/>"), "*lacks an end*"},
        {SCENARIO(PROGRAM "\n<expect verdict='pass' set='n=1'/>"), "2: *unknown parameter*"},
        {SCENARIO(PROGRAM "<expect verdict='pass' output=''/>"), "*checks nothing*"},
        {SCENARIO(CASE("")), "*the case runs nothing*"},
        {SCENARIO(CASE("<runtime clusters='1' hung-core='3'/><workload name='vector'/>")),
         "*the most is 2"},
        {SCENARIO(CASE("<runtime fault='old'/><orchestration file='o.so'/>")), "*takes no fault"},
        {SCENARIO(CASE("<runtime/>")), "*nothing to run*"},
        {SCENARIO(CASE("<workload name='vectro'/>")), "*did you mean \"vector\"?"},
        {SCENARIO(CASE("<workload name='vector' blocks='1'/>")), "*vector has no such setting*"},
        {SCENARIO(CASE("<runtime task-window='100'/><workload name='vector'/>")), "*64 or 128"},
        {SCENARIO(CASE("<runtime heap='1,5MiB'/><workload name='vector'/>")), "*commas*"},
        {SCENARIO(CASE("<program file='a.so' flags='-O1'/>")), "*not a C or C++ source*"},
        {SCENARIO(CASE("<program file='a.so' args='\"'/>")), "*left open*"},
        {SCENARIO(CASE("<program file='a.so' parent='b'/>")), "*unknown process \"b\"*"},
        {SCENARIO("<runner><case copies='9000' devices='2'><workload name='vector'/></case>"
                  "</runner>"),
         "*more than 16,384 processes*"},
    };
    FOR_EACH_ROW (row, rows) {
        assert_null(parse(row->text, NULL));
        assert_problem(&problem, row->message);
    }
}

TEST(parameters_cannot_explode)
{
    g_autoptr(GString) text = g_string_new("<scenario version='1'><param name='p0' value='ha'/>");
    for (int i = 1; i < 60; i++)
        g_string_append_printf(text, "<param name='p%d' value='${p%d}${p%d}'/>", i, i - 1, i - 1);
    assert_null(parse(g_string_append(text, "</scenario>")->str, NULL));
    assert_problem(&problem, "*grows to more than 1.00 MiB*");
}

TEST(a_bare_program_keeps_its_arguments)
{
    const char *const *arguments = NAMES("", " a\tb\n", "${x}", "$${", "<\"'&>", "#", "\u6d4b\\");
    struct scenario *scenario = scenario_for_program("/dev/null", arguments, &problem);
    assert_non_null(scenario);
    assert_true(g_strv_equal(scenario->cases->processes->argv + 1, arguments));
    scenario_free(scenario);
}

/* Whatever a slip of the hand does to a file, the reader gives a scenario or a whole message. */
TEST(damaged_files_get_a_place_and_a_remedy)
{
    static const char SLIPS[] = "<>/'\"=${}?:|!,.-09ax \n";
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int refused = 0, rounds = 3000;

    for (int round = 0; round < rounds; round++) {
        g_autoptr(GString) text = g_string_new(FULL);
        gssize at = g_rand_int_range(random, 0, sizeof FULL - 4);
        g_string_erase(text, at, g_rand_int_range(random, 0, 4));
        g_string_insert_c(text, at, SLIPS[g_rand_int_range(random, 0, sizeof SLIPS - 1)]);
        struct scenario *scenario = parse(text->str, NULL);
        if (!scenario) {
            refused++;
            assert_string_equal(problem.file, "dir/s.xml");
            assert_int_not_equal(problem.line, 0);
            assert_problem(&problem, "*");
        }
        scenario_free(scenario);
    }
    assert_in_range(refused, rounds / 2, rounds - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs),
        cmocka_unit_test(runtime),
        cmocka_unit_test(settings_and_rows),
        cmocka_unit_test(parameters_choose),
        cmocka_unit_test(bad_settings),
        cmocka_unit_test(bad_scenarios),
        cmocka_unit_test(parameters_cannot_explode),
        cmocka_unit_test(a_bare_program_keeps_its_arguments),
        cmocka_unit_test(damaged_files_get_a_place_and_a_remedy),
    };
    installed_prefix_set(BUILD_FOLDER);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
