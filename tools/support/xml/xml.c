#include "support/xml/xml.h"

#include <string.h>

bool xml_is(const struct xml_element *element, const char *name)
{
    return strcmp(element->name, name) == 0;
}

const struct xml_element *xml_child(const struct xml_element *element, const char *name)
{
    XML_FOR_EACH (child, element)
        if (xml_is(child, name))
            return child;
    return NULL;
}

static const struct xml_attribute *find(const struct xml_element *element, const char *name)
{
    for (uint32_t i = 0; i < element->attribute_count; i++)
        if (strcmp(element->attributes[i].name, name) == 0)
            return &element->attributes[i];
    return NULL;
}

const char *xml_string(const struct xml_element *element, const char *attribute)
{
    const struct xml_attribute *found = find(element, attribute);
    return found ? found->value : NULL;
}

struct place xml_place(const struct xml_element *element, const char *attribute)
{
    const struct xml_attribute *found = find(element, attribute);
    return (struct place){element->place.file, found ? found->line : element->place.line};
}

bool xml_blame(const struct xml_element *element, const char *attribute, struct problem *problem)
{
    return problem_within(problem, xml_place(element, attribute), "<%s %s>", element->name,
                          attribute);
}

bool xml_check(const struct xml_element *element, const char *const *attributes,
               const char *const *children, struct problem *problem)
{
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const char *name = element->attributes[i].name;
        if (attributes && g_strv_contains(attributes, name))
            continue;
        problem_set(problem, xml_place(element, name), "unknown attribute \"%s\" in <%s>", name,
                    element->name);
        return problem_suggest(problem, name, attributes);
    }
    XML_FOR_EACH (child, element) {
        if (children && g_strv_contains(children, child->name))
            continue;
        problem_set(problem, child->place, "unknown element <%s> in <%s>", child->name,
                    element->name);
        return problem_suggest(problem, child->name, children);
    }
    if (element->text[0] == '\0')
        return true;
    problem_set(problem, element->place, "<%s> holds the stray text \"%.40s\"", element->name,
                element->text);
    return problem_remedy(problem, "remove it, or make it a comment: <!-- ... -->");
}

bool xml_require(const struct xml_element *element, const char *const *attributes,
                 struct problem *problem)
{
    for (; *attributes; attributes++) {
        if (find(element, *attributes))
            continue;
        problem_set(problem, element->place, "<%s> lacks the attribute \"%s\"", element->name,
                    *attributes);
        return problem_remedy(problem, "add %s=\"...\"", *attributes);
    }
    return true;
}

bool xml_value(const struct xml_element *element, const char *attribute, enum value_type type,
               struct range allowed, int64_t *value, struct problem *problem)
{
    const char *text = xml_string(element, attribute);
    return !text || parse_value(text, type, allowed, value, problem) ||
           xml_blame(element, attribute, problem);
}

bool xml_range(const struct xml_element *element, const char *attribute, enum value_type type,
               struct range allowed, struct range *range, struct problem *problem)
{
    const char *text = xml_string(element, attribute);
    return !text || parse_range(text, type, allowed, range, problem) ||
           xml_blame(element, attribute, problem);
}

bool xml_count(const struct xml_element *element, const char *attribute, struct range allowed,
               uint32_t *count, struct problem *problem)
{
    int64_t value = *count;
    allowed.max = MIN(allowed.max, UINT32_MAX);
    bool read = xml_value(element, attribute, VALUE_INTEGER, allowed, &value, problem);
    *count = (uint32_t)value;
    return read;
}

bool xml_switch(const struct xml_element *element, const char *attribute, bool *on,
                struct problem *problem)
{
    int64_t value = *on;
    bool read = xml_value(element, attribute, VALUE_SWITCH, RANGE(0, 1), &value, problem);
    *on = value != 0;
    return read;
}

bool xml_keyword(const struct xml_element *element, const char *attribute,
                 const char *const *keywords, int64_t *index, struct problem *problem)
{
    const char *text = xml_string(element, attribute);
    return !text || parse_keyword(text, keywords, index, problem) ||
           xml_blame(element, attribute, problem);
}

void xml_append_escaped(GString *out, const char *text)
{
    static const char SPECIAL[] = "&<>\"\t\n\r";
    static const char *const ESCAPED[] = {"&amp;", "&lt;",  "&gt;", "&quot;",
                                          "&#9;",  "&#10;", "&#13;"};
    while (*text) {
        size_t plain = strcspn(text, SPECIAL);
        g_string_append_len(out, text, (gssize)plain);
        text += plain;
        if (*text)
            g_string_append(out, ESCAPED[strchr(SPECIAL, *text++) - SPECIAL]);
    }
}

static void advance(GString *out, uint32_t *line, uint32_t to)
{
    for (; *line < to; ++*line)
        g_string_append_c(out, '\n');
}

static void append_element(GString *out, const struct xml_element *element, uint32_t *line)
{
    advance(out, line, element->place.line);
    g_string_append_c(out, '<');
    g_string_append(out, element->name);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        advance(out, line, element->attributes[i].line);
        g_string_append_c(out, ' ');
        g_string_append(out, element->attributes[i].name);
        g_string_append(out, "=\"");
        xml_append_escaped(out, element->attributes[i].value);
        g_string_append_c(out, '"');
    }
    if (!element->children && element->text[0] == '\0') {
        g_string_append(out, "/>");
        return;
    }
    g_string_append_c(out, '>');
    xml_append_escaped(out, element->text);
    XML_FOR_EACH (child, element)
        append_element(out, child, line);
    g_string_append_printf(out, "</%s>", element->name);
}

char *xml_format(const struct xml_element *root)
{
    GString *out = g_string_new("");
    uint32_t line = 1;
    append_element(out, root, &line);
    g_string_append_c(out, '\n');
    return g_string_free(out, FALSE);
}
