#include "report/junit.h"

#include "support/files.h"

#include <glib.h>
#include <libxml/chvalid.h>
#include <libxml/tree.h>

struct counts {
    xmlNode *node;
    unsigned outcomes[JUNIT_SKIPPED + 1];
};

struct junit {
    xmlDoc *document;
    struct counts all, suite;
    char *suite_name;
};

/* XML cannot hold most control characters, even as references. */
static char *as_xml_characters(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *kept = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(kept, xmlIsCharQ(character) ? character : 0xfffd);
    }
    return g_string_free(kept, FALSE);
}

static void set_attribute(xmlNode *node, const char *name, const char *value)
{
    g_autofree char *kept = value ? as_xml_characters(value) : NULL;
    if (kept)
        xmlSetProp(node, BAD_CAST name, BAD_CAST kept);
}

static xmlNode *add_child(xmlNode *parent, const char *name, const char *text)
{
    g_autofree char *kept = text ? as_xml_characters(text) : NULL;
    return xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST kept);
}

static void write_counts(const struct counts *counts)
{
    static const char *const names[] = {"tests", "failures", "errors", "skipped"};
    unsigned values[G_N_ELEMENTS(names)] = {0};
    for (size_t outcome = 0; outcome < G_N_ELEMENTS(names); outcome++) {
        values[0] += counts->outcomes[outcome];
        values[outcome] = outcome ? counts->outcomes[outcome] : values[0];
    }
    /* Jenkins's schema allows no count of skipped tests on the root. */
    bool is_root = counts->node == xmlDocGetRootElement(counts->node->doc);
    for (size_t i = 0; i < G_N_ELEMENTS(names) - is_root; i++) {
        g_autofree char *value = g_strdup_printf("%u", values[i]);
        set_attribute(counts->node, names[i], value);
    }
}

struct junit *junit_new(void)
{
    struct junit *junit = g_new0(struct junit, 1);
    junit->document = xmlNewDoc(BAD_CAST "1.0");
    junit->all.node = xmlNewNode(NULL, BAD_CAST "testsuites");
    xmlDocSetRootElement(junit->document, junit->all.node);
    set_attribute(junit->all.node, "name", "a5des");
    return junit;
}

void junit_add_suite(struct junit *junit, const char *name)
{
    junit->suite = (struct counts){.node = add_child(junit->all.node, "testsuite", NULL)};
    set_attribute(junit->suite.node, "name", name);
    write_counts(&junit->suite);
    g_free(junit->suite_name);
    junit->suite_name = g_strdup(name);
}

void junit_add_case(struct junit *junit, struct junit_case test)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    xmlNode *node = add_child(junit->suite.node, "testcase", NULL);
    set_attribute(node, "classname", junit->suite_name);
    set_attribute(node, "name", test.name);
    if (test.outcome != JUNIT_PASSED) {
        xmlNode *outcome = add_child(node, elements[test.outcome], test.details);
        set_attribute(outcome, "type", test.type);
        set_attribute(outcome, "message", test.message);
    } else if (test.details) {
        add_child(node, elements[JUNIT_PASSED], test.details);
    }
    junit->all.outcomes[test.outcome]++;
    junit->suite.outcomes[test.outcome]++;
    write_counts(&junit->suite);
}

bool junit_write(struct junit *junit, const char *path, struct problem *problem)
{
    write_counts(&junit->all);
    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpFormatMemoryEnc(junit->document, &text, &size, "UTF-8", 1);
    bool written = text ? file_write(path, text, (size_t)size, problem)
                        : problem_set(problem, IN_FILE(path), "out of memory");
    xmlFree(text);
    xmlFreeDoc(junit->document);
    g_free(junit->suite_name);
    g_free(junit);
    return written;
}
