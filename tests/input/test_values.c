#include "checks.h"
#include "support/shell.h"
#include "support/values.h"

#include <inttypes.h>

#define ANY RANGE(-INT64_MAX, INT64_MAX)

TEST(usual_spellings)
{
    static const struct {
        enum value_type type;
        int64_t value;
        const char *spellings;
    } rows[] = {
        {VALUE_DURATION, 1000000000, "1s|1 s| 1S |1000ms|1e3ms|1.0 sec|1e9ns|+1s|1.s|1\u00a0s"},
        {VALUE_DURATION, 1500000, "1.5e-3s|1.5ms|1500us|.0015s|1.5E-3 S|1_500_000ns"},
        {VALUE_DURATION, 250000, "250us|250\u00b5s|250\u03bcs|250 US|0.25ms"},
        {VALUE_DURATION, 90000000000, "1.5min|90 seconds|0.025h"},
        {VALUE_DURATION, 0, "0|0s|0.0|-0ms"},
        {VALUE_DURATION, 100000000, "0.1s|0.100000000000000000000000000000000000000000000s"},
        {VALUE_SIZE, 65536, "64KiB|64 kib|64K|65536|0x10000|0X10000 B|65536B|0.0625MiB"},
        {VALUE_SIZE, 2000000, "2MB|2000kB|2e6"},
        {VALUE_INTEGER, 1024, "1024|0x400|01024|1_024|1.024e3|1024.0"},
        {VALUE_INTEGER, -11, "-11|-0xb"},
        {VALUE_INTEGER, INT64_MAX, "9223372036854775807|0x7fffffffffffffff"},
        {VALUE_RATIO, 250000, "0.25|25%|25 %|.25x|2.5e-1"},
        {VALUE_RATIO, 666667, "0.66666666"},
        {VALUE_SWITCH, 1, "on|ON|True|yes|1"},
        {VALUE_SWITCH, 0, "off|FALSE|No| 0 "},
    };
    FOR_EACH_ROW (row, rows) {
        g_auto(GStrv) spellings = g_strsplit(row->spellings, "|", 0);
        for (char **text = spellings; *text; text++) {
            struct problem problem = {0};
            int64_t value = -1;
            if (!parse_value(*text, row->type, ANY, &value, &problem) || value != row->value)
                fail_msg("%s gave %" PRId64 " %s", *text, value, problem.cause);
        }
    }
}

TEST(refusals_name_the_cause)
{
    static const struct {
        enum value_type type;
        const char *text, *message;
    } rows[] = {
        {VALUE_DURATION, "1,5s", "*comma*point*"},
        {VALUE_DURATION, "600", "*no unit*600s*"},
        {VALUE_DURATION, "5m", "*minutes or milliseconds*"},
        {VALUE_DURATION, "0.5ns", "*not a whole number of nanoseconds*"},
        {VALUE_DURATION, "1s 500ms", "*not a duration*"},
        {VALUE_DURATION, "-1s", "*too small*least is 0"},
        {VALUE_DURATION, "1e400s", "*too large*"},
        {VALUE_INTEGER, "1,000", "*comma*"},
        {VALUE_INTEGER, "1 000", "*not an integer*"},
        {VALUE_INTEGER, "1.5", "*not a whole number*"},
        {VALUE_INTEGER, "", "*not an integer*"},
        {VALUE_INTEGER, "0x", "*not an integer*"},
        {VALUE_INTEGER, "9223372036854775808", "*too large*"},
        {VALUE_INTEGER, "0x10000000000000000000000000001", "*too large*"},
        {VALUE_INTEGER, "\xff", "*not an integer*"},
        {VALUE_SIZE, "64KiBs", "*not a size*"},
        {VALUE_RATIO, "nan", "*not a ratio*"},
        {VALUE_SWITCH, "2", "*neither on nor off*"},
    };
    FOR_EACH_ROW (row, rows) {
        struct problem problem;
        int64_t value = 7;
        assert_false(parse_value(row->text, row->type, NOT_NEGATIVE, &value, &problem));
        assert_problem(&problem, row->message);
        assert_int_equal(value, 7);
    }
}

TEST(ranges)
{
    static const struct {
        const char *text;
        int64_t min, max;
    } rows[] = {{"1..5", 1, 5}, {" 1 .. 5 ", 1, 5}, {"..5", 0, 5}, {"5..", 5, 9}, {"7", 7, 7}};
    struct problem problem;
    struct range range;

    FOR_EACH_ROW (row, rows) {
        assert_true(parse_range(row->text, VALUE_INTEGER, RANGE(0, 9), &range, &problem));
        assert_int_equal(range.min, row->min);
        assert_int_equal(range.max, row->max);
    }
    assert_false(parse_range("5..1", VALUE_INTEGER, ANY, &range, &problem));
    assert_problem(&problem, "*empty*1..5");
    assert_false(parse_range("1-100", VALUE_INTEGER, ANY, &range, &problem));
    assert_problem(&problem, "*two dots*1..100");
    assert_false(parse_range("0...5", VALUE_RATIO, ANY, &range, &problem));
    assert_problem(&problem, "*not a range*");
}

TEST(printed_values_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        enum value_type type = (enum value_type)g_rand_int_range(random, 0, VALUE_SWITCH);
        int64_t value = g_rand_int_range(random, -100000, 100000), read = 0;
        for (int factors = g_rand_int_range(random, 0, 5); factors > 0; factors--)
            value *= g_rand_boolean(random) ? 1000 : 1024;
        struct problem problem;
        assert_true(parse_value(format_value(type, value).text, type, ANY, &read, &problem));
        assert_int_equal(read, value);
    }
}

TEST(rounded_values)
{
    assert_string_equal(format_duration(80).text, "80 ns");
    assert_string_equal(format_duration(1500000).text, "1.50 ms");
    assert_string_equal(format_duration(999999999).text, "1.00 s");
    assert_string_equal(format_duration(99960000).text, "100 ms");
    assert_string_equal(format_duration(120000000000).text, "120 s");
    assert_string_equal(format_size(3 << 19).text, "1.50 MiB");
    assert_string_equal(format_count(999).text, "999");
    assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

TEST(suggestions)
{
    const char *const names[] = {"timeout", "case-timeout", "max-parallel", "copies", NULL};
    assert_string_equal(nearest_name("timout", names), "timeout");
    assert_string_equal(nearest_name("MAX_PARALLEL", names), "max-parallel");
    assert_string_equal(nearest_name("parallel", names), "max-parallel");
    assert_string_equal(nearest_name("cpoies", names), "copies");
    assert_null(nearest_name("seed", names));
}

TEST(long_messages_keep_both_ends)
{
    struct problem problem;
    g_autoptr(GString) word = g_string_new("\033");
    for (int i = 0; i < 3000; i++)
        g_string_append(word, "\u6d4b");
    problem_set(&problem, NOWHERE, "start %s end", word->str);
    assert_true(g_utf8_validate(problem.cause, -1, NULL));
    assert_true(g_str_has_prefix(problem.cause, "start ?"));
    assert_true(g_str_has_suffix(problem.cause, " end"));
}

TEST(quoted_words_read_back)
{
    static const char LETTERS[] = "a '\"\\$`#*~\n;-=";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 2000; i++) {
        char word[8] = {0};
        for (int length = g_rand_int_range(random, 0, 7); length > 0; length--)
            word[length - 1] = LETTERS[g_rand_int_range(random, 0, sizeof LETTERS - 1)];
        g_autoptr(GString) command = g_string_new("echo");
        g_auto(GStrv) words = NULL;
        shell_append(command, word);
        assert_true(g_shell_parse_argv(command->str, NULL, &words, NULL));
        assert_int_equal(g_strv_length(words), 2);
        assert_string_equal(words[1], word);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_spellings),
        cmocka_unit_test(refusals_name_the_cause),
        cmocka_unit_test(ranges),
        cmocka_unit_test(printed_values_read_back),
        cmocka_unit_test(rounded_values),
        cmocka_unit_test(suggestions),
        cmocka_unit_test(long_messages_keep_both_ends),
        cmocka_unit_test(quoted_words_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
