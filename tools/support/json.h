/* Our conventions on top of Jansson. The getters give 0, "" or false for what is absent. */
#ifndef A5DES_SUPPORT_JSON_H
#define A5DES_SUPPORT_JSON_H

#include "support/problem.h"

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* Bytes that are not UTF-8 become U+FFFD. NULL becomes null. */
json_t *json_text(const char *text);
json_t *json_bytes(const char *text, size_t size);
json_t *json_texts(const char *const *texts);
json_t *json_count(uint64_t count);
/* Sixteen hexadecimal digits, since many readers lose the low bits of a large number. */
json_t *json_hash(uint64_t hash);
bool hash_parse(const char *text, uint64_t *hash);

/* Takes over `value`. */
void json_put(json_t *object, const char *key, json_t *value);
const char *json_get_text(const json_t *object, const char *key);
/* Fit for a terminal, for the caller to g_free. */
char *json_get_visible(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
uint64_t json_get_count(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);
/* Whether the key is there and is not null. */
bool json_has(const json_t *object, const char *key);

#define JSON_FOR_EACH(item, array)                                                                 \
    for (size_t item##_index = 0, item##_count = json_array_size(array);                           \
         item##_index < item##_count; item##_index++)                                              \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

/* The SHA-256 of the content, whatever the order of its keys, for the caller to g_free. */
char *json_checksum(const json_t *value);

/* A new object that starts with "format" and "version". */
json_t *json_document(const char *format, int version);
/* Reads such an object. `what` is its name for people, such as "replay file". */
json_t *json_document_parse(const char *path, const char *bytes, size_t size, const char *format,
                            int version, const char *what, struct problem *problem);

void json_print(const json_t *value, FILE *out);
bool json_write(const json_t *value, const char *path, struct problem *problem);

#endif
