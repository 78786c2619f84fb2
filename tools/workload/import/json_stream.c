#include "workload/import/json_stream.h"

#include "support/values.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { SAFE_DIGITS = 18, INFLATE_CHUNK = 1 << 20, ACCEPT_GZIP = 16 };
#define PART_OF_A_CHARACTER ((gunichar)-2)
#define EXACT_DOUBLE_MAX 9007199254740992.0

struct stream {
    const char *path;
    const char *text, *next, *end;
    char *owned; /* the text, once it is no longer the caller's */
    void *context;
    struct problem *problem;
};

static void replace_text(struct stream *stream, char *text, size_t size)
{
    g_free(stream->owned);
    stream->text = stream->next = stream->owned = text;
    stream->end = text + size;
}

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

static bool gunzip(struct stream *stream)
{
    z_stream zlib = {.next_in = (const Bytef *)stream->text,
                     .avail_in = (uInt)(stream->end - stream->text)};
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
    replace_text(stream, g_steal_pointer(&text), size);
    return true;
}

static bool starts_with(const struct stream *stream, const char *bytes)
{
    size_t length = strlen(bytes);
    return (size_t)(stream->end - stream->next) >= length &&
           memcmp(stream->next, bytes, length) == 0;
}

static bool decode(struct stream *stream)
{
    if (starts_with(stream, "\x1f\x8b") && !gunzip(stream))
        return false;
    if (starts_with(stream, "\xff\xfe") || starts_with(stream, "\xfe\xff")) {
        gsize size;
        char *text = g_convert(stream->text, stream->end - stream->text, "UTF-8", "UTF-16", NULL,
                               &size, NULL);
        if (!text)
            return problem_set(stream->problem, IN_FILE(stream->path), "the UTF-16 is damaged");
        replace_text(stream, text, size);
    }
    if (starts_with(stream, "\xef\xbb\xbf"))
        stream->next += 3;
    return true;
}

static uint32_t line_at(const struct stream *stream, const char *position)
{
    uint32_t line = 1;
    for (const char *byte = stream->text; byte < position; byte++)
        line += *byte == '\n';
    return line;
}

static bool malformed(const struct stream *stream, const char *position, const char *cause)
{
    return problem_set(stream->problem, (struct place){stream->path, line_at(stream, position)},
                       "this is not JSON near byte %td: %s", position - stream->text, cause);
}

/* The next character that is no space, or 0 at the end. */
static char peek(struct stream *stream)
{
    while (stream->next < stream->end && g_ascii_isspace(*stream->next))
        stream->next++;
    if (stream->next == stream->end)
        return '\0';
    return *stream->next;
}

static bool accept(struct stream *stream, char wanted)
{
    if (peek(stream) != wanted)
        return false;
    stream->next++;
    return true;
}

static bool expect(struct stream *stream, char wanted, const char *cause)
{
    return accept(stream, wanted) ||
           (stream->next == stream->end ? cut_off(stream) : malformed(stream, stream->next, cause));
}

static const char *token_end(const char *token, const char *end, bool *is_long_integer)
{
    const char *next = token + 1;
    size_t digits = g_ascii_isdigit(*token);
    if (*token == '"') {
        while (next < end && *next != '"')
            next += *next == '\\' && next + 1 < end ? 2 : 1;
        next += next < end;
    } else if (digits > 0 || *token == '-') {
        for (; next < end && (g_ascii_isalnum(*next) || strchr("+-.", *next)); next++)
            digits += g_ascii_isdigit(*next);
    }
    *is_long_integer = digits > SAFE_DIGITS && digits + (*token == '-') == (size_t)(next - token);
    return next;
}

/* Jansson refuses integers from 2^63 up, which half of all tensor ids are. As strings they pass. */
static void quote_long_integers(struct stream *stream)
{
    GString *out = g_string_new_len(stream->text, stream->next - stream->text);
    size_t position = out->len;
    for (const char *token = stream->next; token < stream->end;) {
        bool is_long_integer;
        const char *end = token_end(token, stream->end, &is_long_integer);
        if (is_long_integer)
            g_string_append_printf(out, "\"%.*s\"", (int)(end - token), token);
        else
            g_string_append_len(out, token, end - token);
        token = end;
    }
    size_t size = out->len;
    replace_text(stream, g_string_free(out, false), size);
    stream->next += position;
}

static json_t *load(const struct stream *stream, json_error_t *error)
{
    return json_loadb(stream->next, (size_t)(stream->end - stream->next),
                      JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, error);
}

static json_t *take_value(struct stream *stream)
{
    json_error_t error;
    json_t *value = load(stream, &error);
    if (!value && json_error_code(&error) == json_error_numeric_overflow) {
        quote_long_integers(stream);
        value = load(stream, &error);
    }
    if (value) {
        stream->next += error.position;
        return value;
    }
    stream->next += CLAMP(error.position, 0, stream->end - stream->next);
    const char *position = stream->next;
    peek(stream);
    if (stream->next == stream->end ||
        g_utf8_get_char_validated(stream->next, stream->end - stream->next) == PART_OF_A_CHARACTER)
        cut_off(stream);
    else
        malformed(stream, position, error.text);
    return NULL;
}

/* `index` is NULL for a member that is no array. */
static bool visit_value(struct stream *stream, const struct json_member *member, size_t *index)
{
    peek(stream);
    ptrdiff_t start = stream->next - stream->text;
    json_t *value = take_value(stream);
    if (!value)
        return false;
    bool fine = !member || member->visit(stream->context, value, stream->problem);
    json_decref(value);
    if (fine)
        return true;
    peek(stream);
    if (stream->next == stream->end)
        return cut_off(stream);
    struct place place = {stream->path, line_at(stream, stream->text + start)};
    return index ? problem_within(stream->problem, place, "%s[%zu]", member->key, *index)
                 : problem_within(stream->problem, place, "%s", member->key);
}

static bool at_array_of_objects(struct stream *stream)
{
    struct stream ahead = *stream;
    return accept(&ahead, '[') && (peek(&ahead) == '{' || peek(&ahead) == ']');
}

static bool visit_array(struct stream *stream, const struct json_member *member, bool outermost)
{
    accept(stream, '[');
    if (accept(stream, ']'))
        return true;
    size_t index = 0;
    do {
        if (!(outermost && at_array_of_objects(stream) ? visit_array(stream, member, false)
                                                       : visit_value(stream, member, &index)))
            return false;
        index++;
    } while (accept(stream, ','));
    return expect(stream, ']', "',' or ']' expected");
}

static bool visit_member(struct stream *stream, const struct json_member *members, uint32_t *found)
{
    if (peek(stream) != '"')
        return expect(stream, '"', "a key expected");
    json_t *key = take_value(stream);
    if (!key)
        return false;
    const struct json_member *member = members;
    while (member->key && strcmp(member->key, json_string_value(key)) != 0)
        member++;
    json_decref(key);
    if (member->key)
        *found |= 1U << (member - members);
    else
        member = NULL;
    return expect(stream, ':', "':' expected") &&
           (peek(stream) == '[' ? visit_array(stream, member, true)
                                : visit_value(stream, member, NULL));
}

static bool visit_object(struct stream *stream, const struct json_member *members, uint32_t *found)
{
    peek(stream);
    if (stream->next == stream->end)
        return problem_set(stream->problem, IN_FILE(stream->path), "the file is empty");
    if (!expect(stream, '{', "a trace file starts with '{'"))
        return false;
    if (peek(stream) != '}')
        do {
            if (!visit_member(stream, members, found))
                return false;
        } while (accept(stream, ','));
    if (!expect(stream, '}', "',' or '}' expected"))
        return false;
    peek(stream);
    return stream->next == stream->end || malformed(stream, stream->next, "text after the end");
}

bool json_stream(const struct trace_file *file, const struct json_member *members, void *context,
                 uint32_t *found, struct problem *problem)
{
    struct stream stream = {.path = file->path,
                            .text = file->bytes,
                            .next = file->bytes,
                            .end = file->bytes + file->size,
                            .context = context,
                            .problem = problem};
    *found = 0;
    bool fine = decode(&stream) && visit_object(&stream, members, found);
    g_free(stream.owned);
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
