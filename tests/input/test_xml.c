#include "checks.h"
#include "support/xml/xml.h"

static struct problem problem;

static char *reformat(const char *bytes, size_t size)
{
    struct xml_document *document = xml_parse("f.xml", bytes, size, &problem);
    char *text = document ? xml_format(xml_root(document)) : NULL;
    xml_free(document);
    return text;
}

TEST(encodings_give_one_tree)
{
    static const struct {
        const char *encoding, *start;
    } rows[] = {
        {"UTF-8", ""},
        {"UTF-8", "\ufeff"},
        {"UTF-8", "<?xml version='1.0' encoding='UTF-16'?>"},
        {"UTF-8", "\ufeff<?xml version='1.0' encoding='ISO-8859-1'?>"},
        {"UTF-16LE", "\ufeff"},
        {"UTF-16BE", "\ufeff<?xml version='1.0' encoding='UTF-16'?>"},
        {"UTF-16LE", "\ufeff<?xml version='1.0' encoding='UTF-8'?>"},
        {"UTF-16LE", "<?xml version='1.0' encoding='UTF-16'?>"},
        {"ISO-8859-1", "<?xml version='1.0' encoding='ISO-8859-1'?>"},
        {"WINDOWS-1252", "<?xml version='1.0' encoding='windows-1252'?>"},
        {"GB18030", "<?xml version='1.0' encoding='GB18030'?>"},
    };
    FOR_EACH_ROW (row, rows) {
        gsize size;
        g_autofree char *text = g_strconcat(
            row->start, "<a\r\n n=' caf\u00e9 &amp; &#x6d4b; '><!-- c -->\r\n<b/> 250\u00b5s </a>",
            NULL);
        g_autofree char *bytes = g_convert(text, -1, row->encoding, "UTF-8", NULL, &size, NULL);
        g_autofree char *tree = reformat(bytes, size);
        if (!tree)
            fail_msg("%s %s: %s", row->encoding, row->start, problem.cause);
        assert_string_equal(tree, "<a\n n=\"caf\u00e9 &amp; \u6d4b\">250\u00b5s\n<b/></a>\n");
    }
}

TEST(bad_files_are_refused)
{
    static const struct {
        const char *text, *message;
    } rows[] = {
        {"", "1: the file is empty*"},
        {"{\"json\": 1}", "1: malformed XML*is an XML file"},
        {"<a>\n<b>\n</a>", "3: malformed XML*close each element*"},
        {"<a>\n<b n='1'", "2: malformed XML*"},
        {"<a n='1' n='2'/>", "1: malformed XML*redefined*"},
        {"<a n='x & y'/>", "1: *&amp;*"},
        {"<a>\n<!-- use --set -->\n</a>", "2: *two hyphens*"},
        {"<a n='caf\xe9'/>", "1: *save the file as UTF-8*"},
        {"<!DOCTYPE a [<!ENTITY e 'text'>]><a>&e;</a>", "1: *entity \"e\"*"},
        {"<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]><a>&e;</a>", "1: *entity \"e\"*"},
        {"<!DOCTYPE a [<!ENTITY % p SYSTEM 'other.dtd'> %p;]><a/>", "1: *entity \"p\"*"},
        {"<!DOCTYPE a SYSTEM 'other.dtd'><a n='&e;'/>", "1: *'e' not defined*"},
    };
    FOR_EACH_ROW (row, rows) {
        assert_null(reformat(row->text, strlen(row->text)));
        assert_problem(&problem, row->message);
    }
}

TEST(nesting_is_bounded)
{
    g_autoptr(GString) text = g_string_new("");
    for (int depth = 0; depth < XML_DEPTH_MAX; depth++)
        g_string_append(g_string_prepend(text, "<a>"), "</a>");
    g_autofree char *deepest = reformat(text->str, text->len);
    assert_non_null(deepest);
    g_string_append(g_string_prepend(text, "<a>"), "</a>");
    assert_null(reformat(text->str, text->len));
    assert_problem(&problem, "1: more than 200 levels*");
}

TEST(lines_are_those_of_the_file)
{
    enum { BLANK_LINES = 70000 };
    g_autofree char *blank = g_strnfill(BLANK_LINES, '\n');
    g_autofree char *text = g_strconcat(
        "<a>", blank, "<b one='x=\">'\n xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'\n",
        "xsi:type='t'\n two='2'\n/></a>", NULL);
    struct xml_document *document = xml_parse("f.xml", text, strlen(text), &problem);
    assert_non_null(document);

    const struct xml_element *b = xml_child(xml_root(document), "b");
    assert_int_equal(b->place.line, BLANK_LINES + 1);
    assert_int_equal(b->attribute_count, 2);
    assert_int_equal(xml_place(b, "one").line, BLANK_LINES + 1);
    assert_int_equal(xml_place(b, "two").line, BLANK_LINES + 4);
    xml_free(document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodings_give_one_tree),
        cmocka_unit_test(bad_files_are_refused),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(lines_are_those_of_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
