#include "checks.h"
#include "engine/engine.h"
#include "input/platform/platform.h"
#include "support/paths.h"

static struct problem problem;

#define PLATFORM(body) "<platform><zone id='z' routing='full'>" body "</zone></platform>"
#define HOST(props) "<host id='h' speed='1Gf'>" props "</host>"
#define CLUSTER(radical)                                                                           \
    "<cluster id='c' prefix='n' suffix='' radical='" radical "' speed='1Gf' bw='1GBps' lat='1us'>"

static struct platform_file *parse(const char *text)
{
    return platform_parse("p.xml", text, strlen(text), &problem);
}

TEST(shipped_platforms_need_no_notes)
{
    g_auto(GStrv) names = shipped_names(SHIPPED_PLATFORM);
    assert_true(g_strv_length(names) >= 6);
    for (char **name = names; *name; name++) {
        struct platform_file *platform = platform_load(*name, &problem);
        assert_non_null(platform);
        assert_null(platform->notes[0]);
        assert_string_not_equal(platform->description, "");

        struct platform_file *again = parse(platform->text);
        assert_string_equal(again->engine_text, platform->engine_text);
        platform_free(again);
        platform_free(platform);
    }
}

TEST(units_are_rewritten)
{
    struct platform_file *platform =
        parse(PLATFORM("<host id='h' speed='2.5 GHz' core='0x4'/><link id='l' bandwidth='8 Gb/s' "
                       "latency='5\u00b5s'"
                       " sharing_policy='fatpipe'/><link id='m' bandwidth='1KiBps' latency='0'/>"));
    assert_non_null(platform);
    assert_true(g_pattern_match_simple(
        "*routing=\"Full\"*speed=\"2500000000f\" core=\"4\"*bandwidth=\"1000000000Bps\" "
        "latency=\"5e-06s\" sharing_policy=\"FATPIPE\"*bandwidth=\"1024Bps\"*",
        platform->engine_text));
    assert_null(platform->notes[0]);
    platform_free(platform);
}

TEST(what_is_not_modelled_is_named_once)
{
    struct platform_file *platform = parse(
        "<platform version='4.1'><config><prop id='contexts/factory' value='thread'/></config>\n"
        "<zone id='z' routing='Full'><host id='h' speed='1Gf' speed_file='load.txt'>\n"
        "<disk id='a' read_bw='1Bps' write_bw='1Bps'/><disk id='b' read_bw='1' write_bw='1'/>\n"
        "<prop id='memory' value='16'/></host></zone></platform>");
    assert_non_null(platform);
    g_autofree char *notes = g_strjoinv("\n", (char **)platform->notes);
    assert_true(g_pattern_match_simple("p.xml:1: note: <config> is ignored*\n"
                                       "p.xml:2: note: speed_file is ignored*\n"
                                       "p.xml:3: note: <disk> is ignored*\n"
                                       "p.xml:4: note: the host property \"memory\" is ignored*",
                                       notes));
    assert_int_equal(g_strv_length((char **)platform->notes), 4);
    assert_null(strstr(platform->engine_text, "load.txt"));
    assert_null(strstr(platform->engine_text, "config"));
    platform_free(platform);
}

TEST(a_vast_cluster_is_cut_short)
{
    struct platform_file *platform = parse(PLATFORM(CLUSTER("0-262144, 300000") "</cluster>"));
    assert_non_null(platform);
    assert_non_null(strstr(platform->engine_text, "radical=\"0-1023,300000-300000\""));
    assert_non_null(strstr(platform->notes[0], "only the first 1,024"));
    platform_free(platform);
}

TEST(bad_platforms)
{
    static const struct {
        const char *text, *message;
    } rows[] = {
        {"<scenario/>", "1: this is no platform*"},
        {"<platform version='3'/>", "1: *simgrid_update_xml"},
        {PLATFORM(""), "1: the platform has no host*"},
        {PLATFORM("\n<hots/>"), "2: *did you mean \"host\"?"},
        {PLATFORM("<host id='h' speed='1Gf'\ncores='2'/>"), "2: *did you mean \"core\"?"},
        {PLATFORM("<host id='h' speed='1,5Gf'/>"), "*comma*"},
        {PLATFORM("<host id='h' speed='fast'/>"), "*not a speed*"},
        {PLATFORM("<host id='h' speed='nanGf'/>"), "*out of range*"},
        {PLATFORM("<host id='h' speed='1Gf' core='0'/>"), "*too small*"},
        {PLATFORM("<host id='h' speed='1Gf,0f' pstate='1'/>"), "*has no speed*"},
        {PLATFORM(HOST("") "\n" HOST("")), "2: a second host is named \"h\"*"},
        {PLATFORM(HOST("\n<prop id='timeslice' value='1ms'/>")), "2: *mean \"time-slice\"?"},
        {PLATFORM(HOST("\n<prop id='time-slice' value='4'/>")), "2: *no unit*"},
        {PLATFORM(HOST("<prop id='guest.lanch' value='1s'/>")), "*mean \"guest.launch\"?"},
        {PLATFORM(HOST("<prop id='memory-model' value='default'/>")), "*sc, tso, weak"},
        {PLATFORM(HOST("<prop id='steal-min' value='1s'/>")), "*above its steal-max*"},
        {PLATFORM(HOST("<prop id='quota' value='1s'/><prop id='quota' value='2s'/>")), "*twice*"},
        {PLATFORM(HOST("") "<route src='h' dst='hh'/>"), "*<route dst>*did you mean \"h\"?"},
        {PLATFORM("<include file='other.xml'/>"), "*cannot include*"},
        {PLATFORM(CLUSTER("0-60000,70000-80000") "</cluster>"), "*more than 65,536 hosts*"},
    };
    FOR_EACH_ROW (row, rows) {
        assert_null(parse(row->text));
        assert_problem(&problem, row->message);
    }
}

TEST(what_simgrid_refuses_is_a_message)
{
    static const struct {
        const char *text, *message;
    } rows[] = {
        {PLATFORM(HOST("") "\n<link id='l' bandwidth='1Bps'/><link id='l' bandwidth='1Bps'/>"),
         "*SimGrid refuses the platform: *'l'*"},
        {PLATFORM(HOST("") "<link id='l' bandwidth='1Bps'/>\n<route src='h' dst='h'>"
                           "<link_ctn id='l'/></route>\n<host id='i' speed='1Gf'/>"),
         "3: SimGrid refuses the platform: *<host>*"},
    };
    FOR_EACH_ROW (row, rows) {
        struct platform_file *platform = parse(row->text);
        assert_non_null(platform);
        assert_false(platform_open(platform, &problem));
        assert_problem(&problem, row->message);
        platform_free(platform);
    }
}

/* Last, since a process opens one platform. */
TEST(the_engine_sees_the_file)
{
    const struct host_setting setting = {"n10", "time-slice", "1.5 ms", NOWHERE};
    struct platform_file *platform = parse(PLATFORM(
        "<zone id='y' routing='Full'><host id='z\u6d4b &amp; \"' "
        "speed='1 Gf' core='3'>"
        "<prop id='jitter' value='12.5%'/><prop id='memory-model' "
        "value='SC'/></host></zone>" CLUSTER(
            "9-10") "<prop id='role' value='node'/></cluster><link id='l' bandwidth='1Bps'/>"));
    assert_non_null(platform);
    assert_true(platform_apply(platform, &setting, 1, &problem));
    assert_true(platform_open(platform, &problem));

    const struct platform_host *hosts = engine_platform()->hosts;
    assert_int_equal(engine_platform()->host_count, 3);
    assert_string_equal(hosts[0].name, "z\u6d4b & \"");
    assert_int_equal(hosts[0].cores, 3);
    assert_int_equal(hosts[0].cycles_per_second, 1000000000);
    assert_int_equal(hosts[0].property[HOST_JITTER], 125);
    assert_int_equal(hosts[0].property[HOST_MEMORY_MODEL], MEMORY_SC);
    assert_int_equal(hosts[0].property[HOST_TIME_SLICE], host_properties[HOST_TIME_SLICE].fallback);
    assert_string_equal(hosts[2].role, "node");
    assert_int_equal(hosts[2].property[HOST_TIME_SLICE], 1500000);
    platform_free(platform);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_platforms_need_no_notes),
        cmocka_unit_test(units_are_rewritten),
        cmocka_unit_test(what_is_not_modelled_is_named_once),
        cmocka_unit_test(a_vast_cluster_is_cut_short),
        cmocka_unit_test(bad_platforms),
        cmocka_unit_test(what_simgrid_refuses_is_a_message),
        cmocka_unit_test(the_engine_sees_the_file),
    };
    installed_prefix_set(BUILD_FOLDER);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
