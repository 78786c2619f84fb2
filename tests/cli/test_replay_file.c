#include "session/replay_file.h"
#include "support/json.h"

#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Tells the observer of a run whose digest changes course at `departure`, if it gets there. */
static void tell_run(struct observer observer, uint64_t steps, uint64_t departure)
{
    for (uint64_t step = 1; step <= steps; step++) {
        struct trace_event event = {.kind = TRACE_STEP, .index = step};
        event.digest = step * UINT64_C(0x9e3779b97f4a7c15) ^ (step >= departure);
        observer.event(observer.self, &event);
    }
}

static void assert_placed(uint64_t steps, uint64_t departure, uint64_t earliest, uint64_t latest)
{
    struct checkpoints checkpoints;
    struct checkpoint_match match;
    tell_run(checkpoints_record(&checkpoints), steps, UINT64_MAX);
    assert_true(checkpoints.marks->len <= CHECKPOINTS_MAX * CHECKPOINT_SIZE);
    tell_run(checkpoints_match(&match, &checkpoints), steps, UINT64_MAX);
    assert_false(match.departed);
    tell_run(checkpoints_match(&match, &checkpoints), steps + 5, departure);
    assert_true(match.departed);
    assert_int_equal(match.earliest.index, earliest);
    assert_int_equal(match.latest.index, latest);
    g_byte_array_unref(checkpoints.marks);
}

static void checkpoints_place_a_departure(void **state)
{
    (void)state;
    assert_placed(100, 1, 1, 1);
    assert_placed(100, UINT64_MAX, 101, 101);
    assert_placed(CHECKPOINTS_MAX, 4321, 4321, 4321);
    assert_placed(3 * CHECKPOINTS_MAX, 4322, 4321, 4324);
}

static char *written_replay(void)
{
    struct replay replay = {
        .recipe = recipe_new("a \"b\".xml"),
        .absolute_target = "/somewhere/a \"b\".xml",
        .seed = INT64_MAX,
        .choices = record_new(),
        .model_version = 1,
        .guests = json_pack("[{s:s, s:s}]", "name", "a.so", "sha256", "00ff"),
        .verdict = "crash",
        .message = "中\n",
        .status = -11,
        .digest = UINT64_MAX,
    };
    recipe_set(replay.recipe, "name", "x=y");
    replay.recipe->run = (struct run_settings){
        "pct",          MEMORY_WEAK, RACES_OFF,    2, 3, 4,           5,
        VOLATILE_PLAIN, BOUND_ZERO,  SPURIOUS_OFF, 6, 7, "tsan.supp", "race:visits\n"};
    replay.recipe->platform_text = g_strdup("<platform/>");
    tell_run(checkpoints_record(&replay.checkpoints), 10, UINT64_MAX);

    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "replay.json", NULL);
    struct problem problem;
    char *text = NULL;
    assert_true(replay_write(&replay, path, &problem));
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_unlink(path);
    g_rmdir(folder);
    recipe_free(replay.recipe);
    record_free(replay.choices);
    json_decref(replay.guests);
    g_byte_array_unref(replay.checkpoints.marks);
    return text;
}

static void a_replay_reads_back(void **state)
{
    (void)state;
    g_autofree char *text = written_replay();
    struct problem problem;
    struct replay *replay = replay_parse("replay.json", text, strlen(text), &problem);
    assert_non_null(replay);
    g_autofree char *command = recipe_command(replay->recipe, replay->seed);
    assert_string_equal(command,
                        "a5des run 'a \"b\".xml' --seed 9223372036854775807 --set name=x=y "
                        "--cpus 2 --copies 3 --timeout 4ns --strategy pct --memory weak "
                        "--races off --suppressions tsan.supp --volatile plain --lateness 0 "
                        "--spurious-wakeups off --preemptions 6 --turns 7 --max-steps 5");
    assert_string_equal(replay->recipe->run.suppressions_text, "race:visits\n");
    assert_string_equal(replay->message, "中\n");
    assert_true(replay->digest == UINT64_MAX && replay->status == -11);
    assert_int_equal(replay->checkpoints.steps, 10);
    replay_free(replay);
}

static void no_changed_bit_or_cut_is_misread(void **state)
{
    (void)state;
    g_autofree char *text = written_replay();
    size_t size = strlen(text);
    struct problem problem;
    for (size_t i = 0; i + 1 < size; i++) {
        assert_null(replay_parse("replay.json", text, i, &problem));
        text[i] ^= 1;
        assert_null(replay_parse("replay.json", text, size, &problem));
        assert_string_equal(problem.file, "replay.json");
        text[i] ^= 1;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checkpoints_place_a_departure),
        cmocka_unit_test(a_replay_reads_back),
        cmocka_unit_test(no_changed_bit_or_cut_is_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
