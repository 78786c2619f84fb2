#include "support/json.h"

#include "support/files.h"
#include "support/lettering.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

json_t *json_bytes(const char *text, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(size ? text : "", (gssize)size);
    return json_string(valid);
}

json_t *json_text(const char *text)
{
    return text ? json_bytes(text, strlen(text)) : json_null();
}

json_t *json_texts(const char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(array, json_text(*texts));
    return array;
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)MIN(count, INT64_MAX));
}

json_t *json_hash(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

bool hash_parse(const char *text, uint64_t *hash)
{
    if (strlen(text) != 16 || strspn(text, "0123456789abcdef") != 16)
        return false;
    *hash = strtoull(text, NULL, 16);
    return true;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value ? value : json_null());
}

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

char *json_get_visible(const json_t *object, const char *key)
{
    return lettering_visible(json_get_text(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

uint64_t json_get_count(const json_t *object, const char *key)
{
    int64_t value = json_get_integer(object, key);
    return value < 0 ? 0 : (uint64_t)value;
}

bool json_get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool json_has(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

char *json_checksum(const json_t *value)
{
    char *canonical = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    char *checksum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, canonical ? canonical : "", -1);
    free(canonical);
    return checksum;
}

json_t *json_document(const char *format, int version)
{
    return json_pack("{s:s, s:i}", "format", format, "version", version);
}

json_t *json_document_parse(const char *path, const char *bytes, size_t size, const char *format,
                            int version, const char *what, struct problem *problem)
{
    g_autoptr(GBytes) text = utf8_from_bytes(path, bytes, size, problem);
    if (!text)
        return NULL;
    json_error_t error;
    json_auto_t *root = json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text),
                                   JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        bool cut = json_error_code(&error) == json_error_premature_end_of_input;
        problem_set(problem, (struct place){path, (uint32_t)MAX(error.line, 0)}, "%s %s: %s",
                    cut ? "a cut-off" : "a damaged file, or not a", what, error.text);
        problem_remedy(problem, "copy it again from where a5des wrote it");
        return NULL;
    }
    const char *found = json_get_text(root, "format");
    if (strcmp(found, format) != 0) {
        problem_set(problem, IN_FILE(path), "not a %s", what);
        problem_remedy(problem, "its \"format\" is \"%s\", and should be \"%s\"", found, format);
        return NULL;
    }
    int64_t found_version = json_get_integer(root, "version");
    if (found_version < 1) {
        problem_set(problem, IN_FILE(path), "a damaged %s: its \"version\" is no version", what);
        problem_remedy(problem, "copy it again from where a5des wrote it");
        return NULL;
    }
    if (found_version > version) {
        problem_set(problem, IN_FILE(path), "a %s of format version %" PRId64, what, found_version);
        problem_remedy(problem, "this a5des reads version %d; use the release that wrote the file",
                       version);
        return NULL;
    }
    return json_incref(root);
}

void json_print(const json_t *value, FILE *out)
{
    json_dumpf(value, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
}

bool json_write(const json_t *value, const char *path, struct problem *problem)
{
    struct output *output = output_open(path, problem);
    if (!output)
        return false;
    json_print(value, output_stream(output));
    return output_commit(output, problem);
}
