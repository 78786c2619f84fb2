#include "workload/import/json_stream.h"

#include "support/files.h"
#include "support/values.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_parse.h>
#define ZLIB_CONST
#include <zlib.h>

enum { INFLATE_CHUNK = 1 << 20, ACCEPT_GZIP = 16, DEPTH_MAX = 200 };
#define EXACT_DOUBLE_MAX 9007199254740992.0

struct stream {
    const char *path, *text;
    yajl_handle parser;
    const struct json_member *members, *member; /* the latter is being read; NULL if unknown */
    uint32_t found;
    void *context;
    struct problem *problem;

    uint32_t depth;          /* of the open objects and arrays */
    uint32_t outer_depth;    /* of those that lie around the values for the visitor */
    json_t *open[DEPTH_MAX]; /* the others, from the value itself inwards */
    char *key;               /* of the next member of the innermost */
    size_t start;            /* the value's offset in the text */
    size_t indexes[4];       /* the value's in its array, by outer_depth */
};

static bool cut_off(const struct stream *stream)
{
    problem_set(stream->problem, IN_FILE(stream->path), "the file is cut off");
    return problem_remedy(stream->problem,
                          "copy it again, or capture it again and let the run finish");
}

static bool too_large(const struct stream *stream, size_t size)
{
    if (size > TRACE_BYTES_MAX)
        return problem_set(stream->problem, IN_FILE(stream->path), "the file holds more than %s",
                           format_size(TRACE_BYTES_MAX).text);
    return problem_set(stream->problem, IN_FILE(stream->path), "not enough memory for %s of JSON",
                       format_size(size).text);
}

static bool gunzip(const struct stream *stream, GBytes **bytes)
{
    z_stream zlib = {.next_in = g_bytes_get_data(*bytes, NULL),
                     .avail_in = (uInt)g_bytes_get_size(*bytes)};
    g_autofree char *text = NULL;
    size_t size = 0;
    int status = inflateInit2(&zlib, MAX_WBITS + ACCEPT_GZIP);
    while (status == Z_OK) {
        char *larger = size > TRACE_BYTES_MAX ? NULL : g_try_realloc(text, size + INFLATE_CHUNK);
        if (!larger) {
            status = Z_MEM_ERROR;
            break;
        }
        text = larger;
        zlib.next_out = (Bytef *)text + size;
        zlib.avail_out = INFLATE_CHUNK;
        status = inflate(&zlib, Z_NO_FLUSH);
        size += INFLATE_CHUNK - zlib.avail_out;
        if (status == Z_STREAM_END && zlib.avail_in > 0 && *zlib.next_in != 0)
            status = inflateReset(&zlib); /* a gzip file may have several members */
    }
    inflateEnd(&zlib);
    if (status == Z_BUF_ERROR)
        return cut_off(stream);
    if (status == Z_MEM_ERROR)
        return too_large(stream, size);
    if (status != Z_STREAM_END)
        return problem_set(stream->problem, IN_FILE(stream->path), "the gzip data is damaged");
    g_bytes_unref(*bytes);
    *bytes = g_bytes_new_take(g_steal_pointer(&text), size);
    return true;
}

static struct place place_of(const struct stream *stream, size_t offset)
{
    struct place place = {stream->path, 1};
    for (size_t i = 0; i < offset; i++)
        place.line += stream->text[i] == '\n';
    return place;
}

static bool malformed(const struct stream *stream, const char *cause)
{
    size_t offset = yajl_get_bytes_consumed(stream->parser);
    return problem_set(stream->problem, place_of(stream, offset),
                       "this is not JSON near byte %zu: %s", offset, cause);
}

static bool visit(struct stream *stream)
{
    json_auto_t *value = g_steal_pointer(&stream->open[0]);
    const struct json_member *member = stream->member;
    size_t index = stream->indexes[stream->outer_depth]++;
    if (!member || member->visit(stream->context, value, stream->problem))
        return true;
    struct place place = place_of(stream, stream->start);
    return stream->outer_depth > 1
               ? problem_within(stream->problem, place, "%s[%zu]", member->key, index)
               : problem_within(stream->problem, place, "%s", member->key);
}

/* Takes over the value. An object or an array is still empty, and stays open. */
static int add(struct stream *stream, json_t *value)
{
    uint32_t level = stream->depth - stream->outer_depth;
    bool opens = json_is_object(value) || json_is_array(value);
    if (stream->depth == 0 || level == DEPTH_MAX) {
        json_decref(value);
        return malformed(stream,
                         level ? "it is nested too deeply" : "a trace file starts with '{'");
    }
    if (level == 0)
        stream->start = yajl_get_bytes_consumed(stream->parser);
    else if (json_is_array(stream->open[level - 1]))
        json_array_append_new(stream->open[level - 1], value);
    else
        json_object_set_new_nocheck(stream->open[level - 1], stream->key, value);
    stream->open[level] = value;
    stream->depth += opens;
    return opens || level > 0 || visit(stream);
}

static int on_null(void *stream)
{
    return add(stream, json_null());
}

static int on_boolean(void *stream, int value)
{
    return add(stream, json_boolean(value));
}

static int on_string(void *stream, const unsigned char *text, size_t size)
{
    return add(stream, json_stringn_nocheck((const char *)text, size));
}

/* Jansson holds no integer from 2^63 up, which half of all tensor ids are. Those stay text. */
static int on_number(void *stream, const char *digits, size_t size)
{
    g_autofree char *text = g_strndup(digits, size);
    gint64 integer = 0;
    json_t *number = strpbrk(text, ".eE") ? json_real(g_ascii_strtod(text, NULL))
                     : g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &integer, NULL)
                         ? json_integer(integer)
                         : NULL;
    return add(stream, number ? number : json_string(text));
}

static int on_key(void *self, const unsigned char *text, size_t size)
{
    struct stream *stream = self;
    g_free(stream->key);
    stream->key = g_strndup((const char *)text, size);
    if (stream->depth > 1)
        return true;
    const struct json_member *member = stream->members;
    while (member->key && strcmp(member->key, stream->key) != 0)
        member++;
    stream->member = member->key ? member : NULL;
    stream->found |= member->key ? 1U << (member - stream->members) : 0;
    return true;
}

static int enter_outer(struct stream *stream)
{
    stream->depth = ++stream->outer_depth;
    stream->indexes[stream->depth] = 0;
    return true;
}

/* An array within a member's array is taken apart too, unless it starts with a plain value. */
static void take_apart_empty_element(struct stream *stream)
{
    if (stream->outer_depth == 2 && stream->depth == 3 && json_is_array(stream->open[0]) &&
        json_array_size(stream->open[0]) == 0) {
        json_decref(g_steal_pointer(&stream->open[0]));
        stream->indexes[2]++;
        enter_outer(stream);
    }
}

static int on_object(void *self)
{
    struct stream *stream = self;
    take_apart_empty_element(stream);
    return stream->depth == 0 ? enter_outer(stream) : add(stream, json_object());
}

static int on_array(void *self)
{
    struct stream *stream = self;
    return stream->depth == 1 ? enter_outer(stream) : add(stream, json_array());
}

static int on_end(void *self)
{
    struct stream *stream = self;
    take_apart_empty_element(stream);
    if (stream->depth-- > stream->outer_depth)
        return stream->depth > stream->outer_depth || visit(stream);
    stream->outer_depth--;
    return true;
}

static bool parse(struct stream *stream, size_t size)
{
    yajl_status status = yajl_parse(stream->parser, (const unsigned char *)stream->text, size);
    if (status == yajl_status_error) {
        unsigned char *cause = yajl_get_error(stream->parser, false, NULL, 0);
        malformed(stream, g_strchomp((char *)cause));
        yajl_free_error(stream->parser, cause);
    }
    if (status != yajl_status_ok)
        return false;
    if (stream->depth > 0)
        return cut_off(stream);
    return yajl_complete_parse(stream->parser) == yajl_status_ok ||
           problem_set(stream->problem, IN_FILE(stream->path), "the file is empty");
}

bool json_stream(const struct trace_file *file, const struct json_member *members, void *context,
                 uint32_t *found, struct problem *problem)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_map_key = on_key,
        .yajl_start_map = on_object,
        .yajl_start_array = on_array,
        .yajl_end_map = on_end,
        .yajl_end_array = on_end,
    };
    struct stream stream = {
        .path = file->path, .members = members, .context = context, .problem = problem};
    g_autoptr(GBytes) bytes = g_bytes_new_static(file->bytes, file->size);
    if (file->size >= 2 && memcmp(file->bytes, "\x1f\x8b", 2) == 0 && !gunzip(&stream, &bytes))
        return false;
    size_t size = 0;
    const char *raw = g_bytes_get_data(bytes, &size);
    g_autoptr(GBytes) text = utf8_from_bytes(file->path, raw ? raw : "", size, problem);
    if (!text)
        return false;
    g_clear_pointer(&bytes, g_bytes_unref);

    stream.text = g_bytes_get_data(text, &size);
    stream.parser = yajl_alloc(&callbacks, NULL, &stream);
    bool fine = parse(&stream, size);
    *found = stream.found;
    yajl_free(stream.parser);
    json_decref(stream.open[0]);
    g_free(stream.key);
    return fine;
}

static bool parse_bits(const char *text, uint64_t *bits)
{
    char *end;
    while (g_ascii_isspace(*text))
        text++;
    errno = 0;
    *bits = *text == '-' ? (uint64_t)g_ascii_strtoll(text, &end, 10)
                         : g_ascii_strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno == 0 && end != text && end[strspn(end, " ")] == '\0';
}

bool json_take_bits(const json_t *value, const char *what, uint64_t *bits, struct problem *problem)
{
    if (!value)
        return problem_set(problem, NOWHERE, "%s is missing", what);
    double real = json_real_value(value);
    if (json_is_real(value) && ABS(real) > EXACT_DOUBLE_MAX) {
        problem_set(problem, NOWHERE, "%s has been rounded to %g", what, real);
        return problem_remedy(problem, "use the file as it was captured");
    }
    *bits = (uint64_t)(json_is_real(value) ? (int64_t)real : json_integer_value(value));
    if (json_is_integer(value) || (json_is_real(value) && (double)(int64_t)real == real) ||
        (json_is_string(value) && parse_bits(json_string_value(value), bits)))
        return true;
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    problem_set(problem, NOWHERE, "%s is %.60s, which is no 64-bit integer", what, text);
    free(text);
    return false;
}

bool json_take_within(const json_t *value, const char *what, int64_t min, int64_t max,
                      int64_t *number, struct problem *problem)
{
    uint64_t bits = 0;
    if (!json_take_bits(value, what, &bits, problem))
        return false;
    *number = (int64_t)bits;
    return (*number >= min && *number <= max) ||
           problem_set(problem, NOWHERE,
                       "%s is %" PRId64 ", and must be from %" PRId64 " to %" PRId64, what, *number,
                       min, max);
}

bool json_take_optional(const json_t *object, const char *key, int64_t min, int64_t max,
                        int64_t *number, struct problem *problem)
{
    const json_t *value = json_object_get(object, key);
    return !value || json_is_null(value) || json_take_within(value, key, min, max, number, problem);
}

int json_keyword(const json_t *value, const char *const *words)
{
    g_autofree char *word = g_strdup(json_is_string(value) ? json_string_value(value) : "");
    g_strstrip(word);
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(word, words[i]) == 0)
            return i;
    return -1;
}
