/* Guests' names on their way into JSON and out of it. */
#ifndef A5DES_REPORT_JSON_H
#define A5DES_REPORT_JSON_H

#include "support/lettering.h"

#include <jansson.h>

/* Jansson refuses bytes that are not UTF-8, and a guest may name things with any. */
static inline json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

/* A member, fit for a terminal, for the caller to g_free. */
static inline char *json_visible(const json_t *object, const char *key)
{
    return lettering_visible(json_string_value(json_object_get(object, key)));
}

static inline int64_t json_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

#endif
