/* ${...}, if= and unless=. Branches that are not taken are still read, so that a misspelt name
 * shows under any setting. */
#include "input/scenario/grammar.h"
#include "input/scenario/reading.h"

#include <string.h>

struct expansion {
    struct reading *reading;
    bool has_rank;
    uint32_t depth;
};

static const struct scenario_parameter *use_parameter(struct reading *reading, const char *name)
{
    const struct scenario_parameter *parameter = find_parameter(reading, name);
    if (parameter)
        reading->parameter_used[parameter - reading->parameters] = true;
    return parameter;
}

static bool is_among(struct reading *reading, const struct scenario_parameter *parameter,
                     const char *alternatives, bool *found)
{
    g_auto(GStrv) values = g_strsplit(alternatives, "|", 0);

    *found = alternatives[0] == '\0' && parameter->value[0] == '\0';
    for (char **value = values; *value; value++) {
        if (!admit_value(parameter, &(const char *){*value}, reading->problem))
            return false;
        *found = *found || same_value(parameter->value, *value);
    }
    return true;
}

/* NAME, !NAME, NAME=A|B or NAME!=A|B. */
static bool test_term(struct reading *reading, const char *term, bool *holds)
{
    bool negated = term[0] == '!';
    size_t length = strcspn(term + negated, "!=");
    g_autofree char *name = g_strndup(term + negated, length);
    const char *comparison = term + negated + length;
    const struct scenario_parameter *parameter = use_parameter(reading, name);
    int64_t on = 0;

    if (!parameter)
        return false;
    if (comparison[0] == '\0') {
        if (!parse_value(parameter->value, VALUE_SWITCH, RANGE(0, 1), &on, reading->problem))
            return problem_within(reading->problem, NOWHERE, "parameter %s", name);
        *holds = on != 0;
    } else {
        negated ^= comparison[0] == '!';
        if (!is_among(reading, parameter, comparison + strspn(comparison, "!="), holds))
            return problem_within(reading->problem, NOWHERE, "parameter %s", name);
    }
    *holds ^= negated;
    return true;
}

/* Spaces part the terms of a condition, except around its operators. */
static char **split_terms(const char *condition)
{
    g_autoptr(GString) tight = g_string_new("");
    for (const char *at = condition; *at; at++) {
        bool after_operator = tight->len == 0 || strchr("!=| ", tight->str[tight->len - 1]);
        const char *next = at + strspn(at, " \t\r\n");
        if (next == at) {
            g_string_append_c(tight, *at);
            continue;
        }
        if (!after_operator && !strchr("=|", *next) && !g_str_has_prefix(next, "!="))
            g_string_append_c(tight, ' ');
        at = next - 1;
    }
    return g_strsplit(tight->str, " ", 0);
}

static bool test_condition(struct reading *reading, const char *condition, bool *holds)
{
    g_auto(GStrv) terms = split_terms(condition);

    if (!terms[0] || strpbrk(condition, "$<>&()")) {
        problem_set(reading->problem, NOWHERE, "\"%s\" is not a condition", condition);
        return problem_remedy(reading->problem,
                              "write NAME, !NAME, NAME=A|B or NAME!=A, without ${ }");
    }
    *holds = true;
    for (char **term = terms; *term; term++) {
        bool term_holds = false;
        if (!test_term(reading, *term, &term_holds))
            return false;
        *holds = *holds && term_holds;
    }
    return true;
}

/* The first `wanted` that is not inside a ${...}, or NULL. */
static const char *find_outer(const char *text, char wanted)
{
    for (uint32_t depth = 0; *text; text++) {
        if (depth == 0 && *text == wanted)
            return text;
        if (text[0] == '$' && text[1] == '{')
            depth++;
        else if (*text == '}' && depth > 0)
            depth--;
    }
    return NULL;
}

static char *trimmed_copy(const char *begin, const char *end)
{
    return g_strstrip(g_strndup(begin, (size_t)(end - begin)));
}

static bool refuse_growth(struct reading *reading, const char *what, uint64_t limit)
{
    problem_set(reading->problem, NOWHERE, "%s more than %s", what, format_size(limit).text);
    return problem_remedy(reading->problem, "that is the limit; use shorter values");
}

static bool spend(struct reading *reading, size_t bytes)
{
    reading->expanded_bytes += bytes;
    return reading->expanded_bytes <= EXPANSIONS_BYTES_MAX ||
           refuse_growth(reading, "parameters and copies add up to", EXPANSIONS_BYTES_MAX);
}

static bool append_expanded(struct expansion expansion, const char *text, GString *out);

/* CONDITION ? A : B */
static bool append_choice(struct expansion expansion, const char *text, GString *out)
{
    struct problem *problem = expansion.reading->problem;
    const char *question = find_outer(text, '?'), *colon = find_outer(question, ':');
    bool holds = false;

    if (!colon) {
        problem_set(problem, NOWHERE, "there is no \":\" in ${%s}", text);
        return problem_remedy(problem, "write ${CONDITION ? A : B}; B may be empty");
    }
    if (++expansion.depth > EXPANSION_DEPTH_MAX) {
        problem_set(problem, NOWHERE, "more than %d choices inside each other",
                    EXPANSION_DEPTH_MAX);
        return problem_remedy(problem, "that is the limit; move some into parameters");
    }
    g_autofree char *condition = trimmed_copy(text, question);
    g_autofree char *then = trimmed_copy(question + 1, colon);
    g_autofree char *otherwise = trimmed_copy(colon + 1, colon + strlen(colon));
    g_autoptr(GString) untaken = g_string_new("");
    return test_condition(expansion.reading, condition, &holds) &&
           append_expanded(expansion, then, holds ? out : untaken) &&
           (find_outer(otherwise, '?') ? append_choice : append_expanded)(expansion, otherwise,
                                                                          holds ? untaken : out);
}

static bool append_reference(struct expansion expansion, const char *inside, GString *out)
{
    if (find_outer(inside, '?'))
        return append_choice(expansion, inside, out);

    const struct scenario_parameter *parameter = use_parameter(expansion.reading, inside);
    if (!parameter && !(expansion.has_rank && strcmp(inside, "rank") == 0))
        return false;
    const char *value = parameter ? parameter->value : RANK_MARK;
    g_string_append(out, value);
    if (out->len > EXPANSION_BYTES_MAX)
        return refuse_growth(expansion.reading, "the value grows to", EXPANSION_BYTES_MAX);
    return spend(expansion.reading, strlen(value));
}

static bool append_expanded(struct expansion expansion, const char *text, GString *out)
{
    for (const char *open; (open = strstr(text, "${"));) {
        g_string_append_len(out, text, open - text);
        if (open > text && open[-1] == '$') {
            g_string_append_c(out, '{');
            text = open + 2;
            continue;
        }
        const char *close = find_outer(open + 2, '}');
        if (!close) {
            problem_set(expansion.reading->problem, NOWHERE, "\"%.40s\" lacks its \"}\"", open);
            return problem_remedy(expansion.reading->problem,
                                  "close it, or write $${ for the characters ${");
        }
        g_autofree char *inside = trimmed_copy(open + 2, close);
        if (!append_reference(expansion, inside, out))
            return false;
        text = close + 1;
    }
    g_string_append(out, text);
    return true;
}

static bool expand_in_place(struct expansion expansion, const char **text)
{
    if (!strstr(*text, "${"))
        return true;
    g_autoptr(GString) out = g_string_new("");
    if (!append_expanded(expansion, *text, out))
        return false;
    *text = xml_keep(expansion.reading->document, g_strstrip(out->str));
    return true;
}

bool expand_text(struct reading *reading, const char **text)
{
    return expand_in_place((struct expansion){.reading = reading}, text);
}

/* An attribute that parameters leave empty is as good as absent, unless it is what the element is
 * about. That lets a parameter say "no setting". */
static bool is_left_out(const struct xml_element *element, const struct xml_attribute *attribute)
{
    return attribute->value[0] == '\0' && !grammar_requires(element->name, attribute->name);
}

static bool expand_attributes(struct expansion expansion, struct xml_element *element, bool *counts)
{
    struct reading *reading = expansion.reading;
    uint32_t kept = 0;

    *counts = true;
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        struct xml_attribute attribute = element->attributes[i];
        bool is_if = strcmp(attribute.name, "if") == 0, holds = false;
        bool is_condition = is_if || strcmp(attribute.name, "unless") == 0;

        if (is_condition ? !test_condition(reading, attribute.value, &holds)
                         : !expand_in_place(expansion, &attribute.value))
            return xml_blame(element, attribute.name, reading->problem);
        if (is_condition)
            *counts = *counts && holds == is_if;
        else if (attribute.value == element->attributes[i].value ||
                 !is_left_out(element, &attribute))
            element->attributes[kept++] = attribute;
    }
    element->attribute_count = kept;
    return true;
}

static bool expand_element(struct expansion expansion, struct xml_element *element, bool *counts)
{
    expansion.has_rank = expansion.has_rank || xml_is(element, "program");
    if (!expand_attributes(expansion, element, counts))
        return false;
    if (!expand_in_place(expansion, &element->text))
        return problem_within(expansion.reading->problem, element->place, "<%s>", element->name);

    for (struct xml_element **link = &element->children; *link;) {
        struct xml_element *child = *link;
        bool child_counts = true;
        bool is_verbatim =
            xml_is(element, "scenario") && (xml_is(child, "param") || xml_is(child, "description"));
        if (!is_verbatim && !expand_element(expansion, child, &child_counts))
            return false;
        if (child_counts)
            link = &child->next;
        else
            *link = child->next;
    }
    return true;
}

bool expand_tree(struct reading *reading, struct xml_element *root)
{
    bool counts;
    return expand_element((struct expansion){.reading = reading}, root, &counts);
}

static struct xml_element *copy_with_rank(struct reading *reading,
                                          const struct xml_element *element, const char *rank)
{
    struct xml_element *copy = READING_ARRAY(reading, struct xml_element, 1);
    *copy = *element;
    copy->next = NULL;
    copy->attributes = READING_ARRAY(reading, struct xml_attribute, element->attribute_count);

    for (uint32_t i = 0; i < element->attribute_count; i++) {
        copy->attributes[i] = element->attributes[i];
        g_auto(GStrv) parts = g_strsplit(element->attributes[i].value, RANK_MARK, 0);
        g_autofree char *value = g_strjoinv(rank, parts);
        if (!spend(reading, sizeof *copy + strlen(value))) {
            xml_blame(element, element->attributes[i].name, reading->problem);
            return NULL;
        }
        copy->attributes[i].value = xml_keep(reading->document, value);
    }
    struct xml_element **link = &copy->children;
    XML_FOR_EACH (child, element) {
        *link = copy_with_rank(reading, child, rank);
        if (!*link)
            return NULL;
        link = &(*link)->next;
    }
    return copy;
}

const struct xml_element *expand_rank(struct reading *reading, const struct xml_element *program,
                                      uint32_t rank)
{
    return copy_with_rank(reading, program, format_value(VALUE_INTEGER, rank).text);
}
