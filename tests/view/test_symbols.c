#include "symbols/symbols.h"

#include "guest/loader/space.h"
#include "symbols/image.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const struct process_info process = {.name = "shapes",
                                            .image_path = SHAPES_GUEST,
                                            .image_base = SPACE_IMAGES,
                                            .image_size = 16 * MIB};
static const struct module_info module = {
    .path = SHAPES_GUEST, .base = SPACE_IMAGES, .size = 16 * MIB};
static const struct thread_info thread = {
    .name = "main", .stack_begin = 0x1000, .stack_end = 0x2000};
static const struct memory_name names[] = {
    {SPACE_HEAP, 4096, "arena", NULL},
    {SPACE_HEAP + 256, 48, "rings", "struct Ring"},
};
static const struct run_result run = {.processes = &process,
                                      .process_count = 1,
                                      .modules = &module,
                                      .module_count = 1,
                                      .threads = &thread,
                                      .thread_count = 1,
                                      .memory_names = names,
                                      .memory_name_count = 2};

static uintptr_t address_of(const char *name)
{
    const GArray *symbols = image_open(SHAPES_GUEST)->symbols;
    for (guint i = 0; i < symbols->len; i++)
        if (strcmp(g_array_index(symbols, struct elf_symbol, i).name, name) == 0)
            return process.image_base + g_array_index(symbols, struct elf_symbol, i).offset;
    fail_msg("no symbol %s", name);
    return 0;
}

static uint32_t line_with(const char *comment)
{
    g_autofree char *source = NULL;
    assert_true(g_file_get_contents(SHAPES_SOURCE, &source, NULL, NULL));
    uint32_t line = 1;
    for (const char *at = strstr(source, comment); at > source; at--)
        line += *at == '\n';
    return line;
}

static void names_parts_of_globals(void **state)
{
    (void)state;
    static const struct {
        size_t offset, size;
        const char *path;
    } cases[] = {
        {0, 4, "runtime.inherited"},
        {4, 1, "runtime.open"},
        {8, 8, "runtime.rings[0].head"},
        {32, 4, "runtime.rings[1].watermark"},
        {24, 16, "runtime.rings[1]"},
        {8, 32, "runtime.rings"},
        {40 + 14, 2, "runtime.grid[1][2]"},
        {72, 8, "runtime.whole"},
        {88, 8, "runtime.owners[1]"},
        {112, 0, "runtime.lock"},
        {0, WHOLE_OBJECT, "runtime"},
        {6, 1, "runtime+0x6"},
        {24, WHOLE_OBJECT, "runtime.rings[1]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(
            symbols_variable(&run, address_of("runtime") + cases[i].offset, cases[i].size),
            cases[i].path);
}

static void names_the_heap_and_stacks(void **state)
{
    (void)state;
    assert_string_equal(symbols_variable(&run, SPACE_HEAP + 256 + 40, 4), "rings[2].watermark");
    assert_string_equal(symbols_variable(&run, SPACE_HEAP + 16, 4), "arena+0x10");
    assert_string_equal(symbols_variable(&run, SPACE_HEAP + 8192, 4), "heap 0x2000");
    assert_string_equal(symbols_variable(&run, 0x1fb8, 4), "main's stack-0x48");
    assert_string_equal(symbols_variable(&run, 8, 4), "address 0x8");
}

static void assert_value(size_t offset, size_t size, uint64_t value, const char *expected)
{
    g_autofree char *text = symbols_value_new(&run, address_of("runtime") + offset, size, value);
    assert_string_equal(text, expected);
}

static void shows_values_by_type(void **state)
{
    (void)state;
    assert_value(4, 1, 1, "true");
    assert_value(16, 4, UINT32_MAX, "-1");
    assert_value(20, 4, 1, "ready");
    assert_value(20, 4, UINT32_MAX, "gone");
    assert_value(20, 4, 7, "7");
    assert_value(8, 8, 0x7ffffff0, "0x7ffffff0");
    assert_value(80, 8, 0, "NULL");
    assert_value(80, 8, address_of("runtime"), "&runtime");
    assert_null(symbols_value_new(&run, address_of("runtime"), 16, 0));
}

/* All the code that is found for a line must lead back to it, also from inside <atomic>. */
static void assert_line(const char *comment, const char *function)
{
    uint32_t line = line_with(comment);
    g_autofree char *place = g_strdup_printf("shapes.cpp:%u", line);
    g_autofree struct code_range *ranges = NULL;
    uint32_t count = symbols_find_code(SHAPES_GUEST, place, &ranges);
    assert_int_not_equal(count, 0);
    for (uint32_t i = 0; i < count; i++) {
        assert_true(i == 0 || ranges[i - 1].end < ranges[i].begin);
        struct source_frame frame = symbols_at(&run, 0, process.image_base + ranges[i].end);
        assert_string_equal(frame.function, function);
        assert_string_equal(frame.file, "shapes.cpp");
        assert_int_equal(frame.line, line);
    }
}

static void finds_the_users_own_frame(void **state)
{
    (void)state;
    assert_line("the store in run", "work::Pool::run");
    assert_line("the load in peek", "peek");
    assert_line("the write in the lambda", "main::lambda");
}

static void lists_inlined_frames(void **state)
{
    (void)state;
    g_autofree struct code_range *ranges = NULL;
    assert_int_not_equal(symbols_find_code(SHAPES_GUEST, "peek", &ranges), 0);
    struct backtrace stack = {.count = 1, .pc = {process.image_base + ranges[0].end}};
    struct source_frame frames[SOURCE_FRAMES_MAX];
    assert_int_equal(symbols_frames(&run, 0, &stack, frames), 3);
    assert_true(frames[0].library);
    assert_true(g_str_has_suffix(frames[0].function, "::load"));
    assert_string_equal(frames[1].function, "peek");
    assert_string_equal(frames[2].function, "main");
    assert_string_equal(symbols_function(&run, 0, address_of("main")), "main");
}

static void finds_functions_by_any_tail_of_their_name(void **state)
{
    (void)state;
    static const struct {
        const char *place;
        bool found;
    } cases[] = {{"run", true},
                 {"Pool::run", true},
                 {"work::Pool::run", true},
                 {"ool::run", false},
                 {"shapes.cpp:1", false},
                 {"apes.cpp:37", false},
                 {"shapes.cpp:", false},
                 {"", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree struct code_range *ranges = NULL;
        assert_int_equal(symbols_find_code(SHAPES_GUEST, cases[i].place, &ranges) > 0,
                         cases[i].found);
    }
    assert_true(g_strv_contains(symbols_function_names(SHAPES_GUEST), "work::Pool::run"));
}

static void knows_nothing_of_other_files(void **state)
{
    (void)state;
    g_autofree struct code_range *ranges = NULL;
    assert_int_equal(symbols_find_code(SHAPES_SOURCE, "main", &ranges), 0);
    assert_int_equal(symbols_find_code("/no/such/file", "main", &ranges), 0);
    assert_string_equal(symbols_at(&run, NO_THREAD, 0).function, "??");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_parts_of_globals),
        cmocka_unit_test(names_the_heap_and_stacks),
        cmocka_unit_test(shows_values_by_type),
        cmocka_unit_test(finds_the_users_own_frame),
        cmocka_unit_test(lists_inlined_frames),
        cmocka_unit_test(finds_functions_by_any_tail_of_their_name),
        cmocka_unit_test(knows_nothing_of_other_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
