/* Runs the command, and reads each output again with the library of its format. */
#include <cgraph.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include <cmocka.h>

#define AWKWARD "a\"b\\N<i>&amp;\n中文\\"
/* As a picture shows it. */
#define AWKWARD_SHOWN "a\"b\\N<i>&amp;\\n中文\\"
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { SCREEN_WIDTH_PT = 1025, SCREEN_HEIGHT_PT = 750 };

static char *run_words(const char *const *words, int status_max)
{
    char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    assert_true(g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                             &errors, &status, NULL));
    assert_string_equal(errors, "");
    assert_true(WIFEXITED(status));
    assert_in_range(WEXITSTATUS(status), 0, status_max);
    return output;
}

static json_t *run_guest(const char *const *options, const char *const *arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, A5DES_COMMAND, "run", FAILURES_GUEST, "--json", NULL);
    g_strv_builder_addv(builder, (const char **)options);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *output = run_words((const char *const *)words, 1);
    json_t *report = json_loads(output, 0, NULL);
    assert_non_null(report);
    return report;
}

static void export(const char *const *options, const char *const *arguments)
{
    json_decref(run_guest(options, arguments));
}

/* The lines of text in an SVG file, each followed by a newline. */
static char *svg_texts(const char *path)
{
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    assert_non_null(document);
    xmlXPathContext *context = xmlXPathNewContext(document);
    xmlXPathObject *found = xmlXPathEval(BAD_CAST "//*[local-name()='text']", context);
    GString *texts = g_string_new("\n");
    for (int i = 0; i < xmlXPathNodeSetGetLength(found->nodesetval); i++) {
        xmlChar *text = xmlNodeGetContent(found->nodesetval->nodeTab[i]);
        g_string_append_printf(texts, "%s\n", (char *)text);
        xmlFree(text);
    }
    xmlXPathFreeObject(found);
    xmlXPathFreeContext(context);
    xmlFreeDoc(document);
    return g_string_free(texts, FALSE);
}

static void assert_shows(const char *path, const char *const *wanted)
{
    g_autofree char *texts = svg_texts(path);
    for (; *wanted; wanted++)
        if (!strstr(texts, *wanted))
            fail_msg("%s lacks \"%s\" in:%s", path, *wanted, texts);
}

static void assert_fits_a_screen(const char *path)
{
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    xmlChar *width = xmlGetProp(xmlDocGetRootElement(document), BAD_CAST "width");
    xmlChar *height = xmlGetProp(xmlDocGetRootElement(document), BAD_CAST "height");
    assert_in_range(strtol((char *)width, NULL, 10), 1, SCREEN_WIDTH_PT);
    assert_in_range(strtol((char *)height, NULL, 10), 1, SCREEN_HEIGHT_PT);
    xmlFree(width);
    xmlFree(height);
    xmlFreeDoc(document);
}

/* How many nodes and edges of a DOT file have that class. */
static int count_class(const char *path, const char *class)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    Agraph_t *graph = agread(file, NULL);
    fclose(file);
    assert_non_null(graph);
    int count = 0;
    for (Agnode_t *node = agfstnode(graph); node; node = agnxtnode(graph, node)) {
        count += g_strcmp0(agget(node, (char *)"class"), class) == 0;
        for (Agedge_t *edge = agfstout(graph, node); edge; edge = agnxtout(graph, edge))
            count += g_strcmp0(agget(edge, (char *)"class"), class) == 0;
    }
    agclose(graph);
    return count;
}

static json_t *trace_events(const char *path)
{
    json_t *trace = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(trace);
    json_t *events = json_incref(json_object_get(trace, "traceEvents"));
    json_decref(trace);
    return events;
}

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A NULL name matches any. Metadata go by the name that they give. */
static int count_events(const json_t *events, const char *phase, const char *name)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const json_t *named = phase[0] == 'M' ? json_object_get(event, "args") : event;
        count += g_str_equal(member(event, "ph"), phase) &&
                 (!name || g_str_equal(member(named, "name"), name));
    }
    return count;
}

static void awkward_names_stay_text_in_pictures(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.svg", "--graph", "g.svg"), WORDS("text", AWKWARD));
    assert_shows("t.svg", WORDS("\n" AWKWARD_SHOWN "\n", "frees " AWKWARD_SHOWN "\n",
                                "reads " AWKWARD_SHOWN ".slots[2]", AWKWARD_SHOWN ", 5.00 ms"));
    assert_shows("g.svg", WORDS("\n" AWKWARD_SHOWN "\n"));

    export(WORDS("--timeline", "t.svg"), WORDS("bytes"));
    assert_shows("t.svg", WORDS("\n\\x1b[2J\\xff\\xef\\xbf\\xbf\n"));
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A DOT file keeps neither the numbers that Graphviz gives its nodes, nor the threads' order. */
static char *sorted_without_ids(char *svg)
{
    for (char *at = svg; (at = strstr(at, "id=\""));)
        for (at += strlen("id=\""); *at != '"'; at++)
            *at = '_';
    g_auto(GStrv) lines = g_strsplit(svg, "\n", 0);
    for (char **line = lines; *line; line++)
        for (char *run = NULL; (run = strstr(*line, "__"));)
            memmove(run, run + 1, strlen(run));
    qsort(lines, g_strv_length(lines), sizeof *lines, compare_lines);
    return g_strjoinv("\n", lines);
}

static void dot_renders_what_we_render(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.svg", "--graph", "g.svg"), WORDS("text", AWKWARD));
    export(WORDS("--timeline", "t.dot", "--graph", "g.dot"), WORDS("text", AWKWARD));
    assert_int_equal(count_class("t.dot", "failure"), 2); /* on its lane, and in the table */
    assert_int_equal(count_class("g.dot", "cycle"), 0);
    for (const char *const *name = WORDS("t", "g"); *name; name++) {
        g_autofree char *dot = g_strconcat(*name, ".dot", NULL);
        g_autofree char *svg = g_strconcat(*name, ".svg", NULL);
        g_autofree char *theirs = run_words(WORDS("dot", "-Tsvg", dot), 0);
        g_autofree char *ours = NULL;
        assert_true(g_file_get_contents(svg, &ours, NULL, NULL));
        g_autofree char *our_lines = sorted_without_ids(ours);
        g_autofree char *their_lines = sorted_without_ids(theirs);
        assert_string_equal(our_lines, their_lines);
    }
}

static void awkward_names_stay_text_in_data(void **state)
{
    (void)state;
    json_t *report = run_guest(WORDS("--timeline", "t.json", "--summary"), WORDS("text", AWKWARD));
    const json_t *summary = json_object_get(report, "summary");
    assert_string_equal(member(json_array_get(json_object_get(summary, "groups"), 0), "name"),
                        AWKWARD);
    json_t *events = trace_events("t.json");
    for (const char *const *phase = WORDS("M", "B", "C"); *phase; phase++)
        assert_int_equal(count_events(events, *phase, AWKWARD), 1);
    json_decref(events);
    json_decref(report);
}

static void a_png_is_a_png(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.PNG"), WORDS("crash"));
    g_autofree char *bytes = NULL;
    assert_true(g_file_get_contents("t.PNG", &bytes, NULL, NULL));
    assert_memory_equal(bytes, "\x89PNG", 4);
}

static void exporting_changes_no_digest(void **state)
{
    (void)state;
    for (const char *const *strategy = WORDS("timed", "pct"); *strategy; strategy++) {
        json_t *plain = run_guest(WORDS("--strategy", *strategy), WORDS("turns", "20"));
        json_t *drawn = run_guest(WORDS("--strategy", *strategy, "--timeline", "t.dot", "--graph",
                                        "g.dot", "--summary", "--log"),
                                  WORDS("turns", "20"));
        assert_string_equal(member(plain, "digest"), member(drawn, "digest"));
        assert_int_equal(
            json_integer_value(json_object_get(plain, "virtual_ns")),
            json_integer_value(json_object_get(json_object_get(drawn, "summary"), "virtual_ns")));
        json_decref(plain);
        json_decref(drawn);
    }
}

static void a_deadlock_shows_its_cycle(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.svg", "--graph", "g.dot"), WORDS("deadlock"));
    assert_shows("t.svg",
                 WORDS("locks left", "locks right", "ann waits for mutex right, and so for bob.",
                       "bob waits for mutex left, and so for ann."));
    assert_int_equal(count_class("g.dot", "cycle"), 2);
}

static void a_race_shows_both_accesses(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.svg"), WORDS("local"));
    assert_shows("t.svg", WORDS("writes savings.balance = 1", "reads savings.balance",
                                "nothing orders the two"));
}

static void a_crowd_folds_into_one_screen(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.svg", "--graph", "g.svg"), WORDS("crowd", "2664"));
    assert_fits_a_screen("t.svg");
    assert_shows("t.svg", WORDS(" more spinner threads", "spins on turn"));
    assert_fits_a_screen("g.svg");
    assert_shows("g.svg", WORDS(" spinner threads"));
}

static void evidence_is_found_however_old(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.svg"), WORDS("old-free", "300000"));
    assert_shows("t.svg",
                 WORDS("frees heap", "\nfree_early (failures.c:", "\nread_late (failures.c:"));
}

static void a_trace_has_every_turn(void **state)
{
    (void)state;
    export(WORDS("--timeline", "t.json"), WORDS("turns", "10"));
    json_t *events = trace_events("t.json");
    assert_int_equal(count_events(events, "B", "serve"), 20);
    assert_int_equal(count_events(events, "E", "serve"), 20);
    assert_int_equal(count_events(events, "C", "queue"), 20);
    assert_int_equal(count_events(events, "X", "stores turn = 20"), 1);
    assert_in_range(count_events(events, "s", NULL), 19, 30);
    assert_int_equal(count_events(events, "s", NULL), count_events(events, "f", NULL));
    assert_int_not_equal(count_events(events, "C", "run queue of CPU 0") +
                             count_events(events, "C", "run queue of CPU 1"),
                         0);
    assert_int_not_equal(count_events(events, "X", "ann"), 0); /* on a CPU's track */
    json_decref(events);
}

static void a_window_narrows_a_trace(void **state)
{
    (void)state;
    export(
        WORDS("--timeline", "t.json", "--threads", "bob", "--from", "step:20", "--to", "step:60"),
        WORDS("turns", "10"));
    json_t *events = trace_events("t.json");
    assert_int_equal(count_events(events, "M", "ann"), 0);
    assert_in_range(count_events(events, "B", "serve"), 1, 9);
    assert_int_equal(count_events(events, "B", NULL), count_events(events, "E", NULL));
    json_decref(events);
}

static int enter_folder(void **state)
{
    *state = g_dir_make_tmp("a5des-view-XXXXXX", NULL);
    return *state ? g_chdir(*state) : -1;
}

static int remove_folder(void **state)
{
    g_autofree char *folder = *state;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(files));)
        g_remove(name);
    return g_rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_names_stay_text_in_pictures),
        cmocka_unit_test(dot_renders_what_we_render),
        cmocka_unit_test(awkward_names_stay_text_in_data),
        cmocka_unit_test(a_png_is_a_png),
        cmocka_unit_test(exporting_changes_no_digest),
        cmocka_unit_test(a_deadlock_shows_its_cycle),
        cmocka_unit_test(a_race_shows_both_accesses),
        cmocka_unit_test(a_crowd_folds_into_one_screen),
        cmocka_unit_test(evidence_is_found_however_old),
        cmocka_unit_test(a_trace_has_every_turn),
        cmocka_unit_test(a_window_narrows_a_trace),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
