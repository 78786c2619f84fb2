#include "workload/compile/expression.h"

#include "support/values.h"

#include <inttypes.h>
#include <string.h>

enum { NESTING_MAX = 64, WORD_MAX = 64 };

enum operation { OR, AND, EQ, NE, LE, GE, LT, GT, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER };
enum { BINDS_OR = 1, BINDS_AND, BINDS_COMPARISON, BINDS_SUM, BINDS_PRODUCT, BINDS_SIGN };

/* A token stands before any other that it starts with. */
static const struct {
    const char *token;
    int binding;
} operators[] = {
    [OR] = {"or", BINDS_OR},
    [AND] = {"and", BINDS_AND},
    [EQ] = {"==", BINDS_COMPARISON},
    [NE] = {"!=", BINDS_COMPARISON},
    [LE] = {"<=", BINDS_COMPARISON},
    [GE] = {">=", BINDS_COMPARISON},
    [LT] = {"<", BINDS_COMPARISON},
    [GT] = {">", BINDS_COMPARISON},
    [ADD] = {"+", BINDS_SUM},
    [SUBTRACT] = {"-", BINDS_SUM},
    [MULTIPLY] = {"*", BINDS_PRODUCT},
    [DIVIDE] = {"/", BINDS_PRODUCT},
    [REMAINDER] = {"%", BINDS_PRODUCT},
};

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || (unsigned char)character >= 0x80;
}

bool is_variable_name(const char *text)
{
    static const char *const reserved[] = {"", "and", "or", "not", "min", "max", NULL};
    if (g_ascii_isdigit(*text) || g_strv_contains(reserved, text) || strlen(text) >= WORD_MAX)
        return false;
    while (is_word_character(*text))
        text++;
    return *text == '\0';
}

static void skip_spaces(struct scanner *scanner)
{
    while (g_ascii_isspace(*scanner->next))
        scanner->next++;
}

bool scan_peek(struct scanner *scanner, const char *token)
{
    skip_spaces(scanner);
    if (*scanner->next != *token)
        return false;
    size_t length = strlen(token);
    return strncmp(scanner->next, token, length) == 0 &&
           !(is_word_character(*token) && is_word_character(scanner->next[length]));
}

bool scan_accept(struct scanner *scanner, const char *token)
{
    if (!scan_peek(scanner, token))
        return false;
    scanner->next += strlen(token);
    return true;
}

bool scan_expected(struct scanner *scanner, const char *what)
{
    skip_spaces(scanner);
    if (*scanner->next == '\0')
        return problem_set(scanner->problem, NOWHERE, "expected %s at the end", what);
    return problem_set(scanner->problem, NOWHERE, "expected %s at \"%s\"", what, scanner->next);
}

bool scan_end(struct scanner *scanner)
{
    skip_spaces(scanner);
    return *scanner->next == '\0' || scan_expected(scanner, "nothing more");
}

static bool unknown_variable(struct scanner *scanner, const char *name)
{
    const GArray *variables = scanner->variables;
    g_autofree const char **names = g_new0(const char *, variables->len + 1);
    for (guint i = 0; i < variables->len; i++)
        names[i] = g_array_index(variables, struct variable, i).name;
    problem_unknown(scanner->problem, NOWHERE, "variable", name, names);
    if (!nearest_name(name, names))
        problem_remedy(scanner->problem,
                       "variables come from <for> and <let>; write a parameter as ${%s}", name);
    return false;
}

static bool scan_word(struct scanner *scanner, int64_t *value)
{
    char word[WORD_MAX];
    size_t length = 0;
    while (is_word_character(scanner->next[length]) && length < sizeof word)
        length++;
    if (length == 0 || length == sizeof word)
        return scan_expected(scanner, "a number or a variable");
    memcpy(word, scanner->next, length);
    word[length] = '\0';
    scanner->next += length;

    if (g_ascii_isdigit(*word))
        return parse_value(word, VALUE_INTEGER, NOT_NEGATIVE, value, scanner->problem);
    for (guint i = scanner->variables->len; i-- > 0;) {
        const struct variable *variable = &g_array_index(scanner->variables, struct variable, i);
        if (strcmp(variable->name, word) == 0) {
            *value = variable->value;
            return true;
        }
    }
    return unknown_variable(scanner, word);
}

static bool divide(enum operation operation, int64_t left, int64_t right, int64_t *result)
{
    if (right == -1) {
        *result = 0;
        return operation == REMAINDER || !__builtin_sub_overflow(0, left, result);
    }
    /* Rounding down makes (i - 1) % n the index before i, also for i = 0. */
    int64_t quotient = left / right, remainder = left % right;
    if (remainder != 0 && (remainder < 0) != (right < 0)) {
        quotient--;
        remainder += right;
    }
    *result = operation == DIVIDE ? quotient : remainder;
    return true;
}

static bool calculate(enum operation operation, int64_t left, int64_t right, int64_t *result)
{
    const bool truths[] = {
        [OR] = left || right, [AND] = left && right, [EQ] = left == right,  [NE] = left != right,
        [LE] = left <= right, [GE] = left >= right,  [LT] = (left < right), [GT] = (left > right)};
    switch (operation) {
    case ADD:
        return !__builtin_add_overflow(left, right, result);
    case SUBTRACT:
        return !__builtin_sub_overflow(left, right, result);
    case MULTIPLY:
        return !__builtin_mul_overflow(left, right, result);
    case DIVIDE:
    case REMAINDER:
        return divide(operation, left, right, result);
    default:
        *result = truths[operation];
        return true;
    }
}

static bool apply(struct scanner *scanner, enum operation operation, int64_t left, int64_t right,
                  int64_t *result)
{
    if ((operation == DIVIDE || operation == REMAINDER) && right == 0)
        return scanner->skipping || problem_set(scanner->problem, NOWHERE, "division by zero");
    return calculate(operation, left, right, result) || scanner->skipping ||
           problem_set(scanner->problem, NOWHERE, "the value does not fit in 64 bits");
}

static bool scan_binding(struct scanner *scanner, int binding, int64_t *value);

static bool scan_extreme(struct scanner *scanner, bool greatest, int64_t *value)
{
    int64_t other = 0;
    if (!(scan_accept(scanner, "(") || scan_expected(scanner, "\"(\"")) ||
        !scan_expression(scanner, value) ||
        !(scan_accept(scanner, ",") || scan_expected(scanner, "\",\"")) ||
        !scan_expression(scanner, &other))
        return false;
    *value = greatest ? MAX(*value, other) : MIN(*value, other);
    return scan_accept(scanner, ")") || scan_expected(scanner, "\")\"");
}

static bool scan_operand(struct scanner *scanner, int64_t *value)
{
    if (scan_accept(scanner, "("))
        return scan_expression(scanner, value) &&
               (scan_accept(scanner, ")") || scan_expected(scanner, "\")\""));
    if (scan_accept(scanner, "-"))
        return scan_binding(scanner, BINDS_SIGN, value) &&
               apply(scanner, SUBTRACT, 0, *value, value);
    if (scan_accept(scanner, "not"))
        return scan_binding(scanner, BINDS_COMPARISON, value) &&
               apply(scanner, EQ, 0, *value, value);
    if (scan_accept(scanner, "min"))
        return scan_extreme(scanner, false, value);
    if (scan_accept(scanner, "max"))
        return scan_extreme(scanner, true, value);
    return scan_word(scanner, value);
}

static bool accept_operator(struct scanner *scanner, int binding, enum operation *operation)
{
    skip_spaces(scanner);
    for (*operation = OR; *scanner->next && *operation <= REMAINDER; ++*operation)
        if (operators[*operation].binding >= binding &&
            scan_accept(scanner, operators[*operation].token))
            return true;
    return false;
}

/* An operand, and every operator after it that binds at least this tightly. */
static bool scan_binding(struct scanner *scanner, int binding, int64_t *value)
{
    if (++scanner->depth > NESTING_MAX)
        return problem_set(scanner->problem, NOWHERE, "the expression nests more than %d deep",
                           NESTING_MAX);
    if (!scan_operand(scanner, value))
        return false;
    enum operation operation;
    while (accept_operator(scanner, binding, &operation)) {
        bool was_skipping = scanner->skipping;
        scanner->skipping |= (operation == OR && *value) || (operation == AND && !*value);
        int64_t right = 0;
        if (!scan_binding(scanner, operators[operation].binding + 1, &right))
            return false;
        scanner->skipping = was_skipping;
        if (!apply(scanner, operation, *value, right, value))
            return false;
    }
    scanner->depth--;
    return true;
}

bool scan_expression(struct scanner *scanner, int64_t *value)
{
    return scan_binding(scanner, BINDS_OR, value);
}

bool scan_bounded(struct scanner *scanner, const char *what, int64_t min, int64_t max,
                  int64_t *value)
{
    if (!scan_expression(scanner, value))
        return false;
    if (*value < min || *value > max)
        return problem_set(scanner->problem, NOWHERE,
                           "%s is %" PRId64 ", and must be from %" PRId64 " to %" PRId64, what,
                           *value, min, max);
    return true;
}

bool scan_template(struct scanner *scanner, const char *stops, GString *out)
{
    g_string_truncate(out, 0);
    skip_spaces(scanner);
    while (!strchr(stops, *scanner->next)) {
        if (*scanner->next++ != '{') {
            g_string_append_c(out, scanner->next[-1]);
            continue;
        }
        int64_t value = 0;
        if (!scan_expression(scanner, &value) ||
            !(scan_accept(scanner, "}") || scan_expected(scanner, "\"}\"")))
            return false;
        g_string_append_printf(out, "%" PRId64, value);
    }
    while (out->len > 0 && g_ascii_isspace(out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
    return true;
}
