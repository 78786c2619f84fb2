/* Builds the tree from libxml2's events. The handlers that would load a DTD or an entity are
 * left unset, so no document can make it read anything. */
#include "support/xml/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10, ATTRIBUTES_MAX = 256 };

struct block {
    struct block *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

struct xml_document {
    struct block *newest;
    GHashTable *names;
    struct xml_element *root;
};

/* NULL when memory is short. Only the parser asks for enough to make that likely. */
static void *try_allocate(struct xml_document *document, size_t size)
{
    struct block *block = document->newest;
    size = (size + alignof(void *) - 1) & ~(alignof(void *) - 1);
    if (!block || block->size - block->used < size) {
        block = calloc(1, sizeof *block + MAX(size, BLOCK_BYTES));
        if (!block)
            return NULL;
        block->older = document->newest;
        block->size = MAX(size, BLOCK_BYTES);
        document->newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

void *xml_allocate(struct xml_document *document, size_t size)
{
    void *memory = try_allocate(document, size);
    if (!memory) {
        struct problem problem;
        problem_set(&problem, IN_FILE(document->root->place.file), "out of memory");
        problem_remedy(&problem, "raise the limit on memory, or use a smaller file");
        exit(problem_report(&problem));
    }
    return memory;
}

char *xml_keep(struct xml_document *document, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(xml_allocate(document, size), text, size);
}

struct xml_element *xml_root(struct xml_document *document)
{
    return document->root;
}

void xml_free(struct xml_document *document)
{
    if (!document)
        return;
    while (document->newest) {
        struct block *block = document->newest;
        document->newest = block->older;
        free(block);
    }
    g_hash_table_unref(document->names);
    g_free(document);
}

struct open_element {
    struct xml_element *element;
    struct xml_element **next_child;
    size_t text_begin;
};

struct reader {
    xmlParserCtxtPtr parser;
    struct xml_document *document;
    const char *path;
    struct problem *problem;
    bool failed;
    struct open_element open[XML_DEPTH_MAX];
    uint32_t depth, element_count;
    GString *text; /* of the open elements, outermost first */
};

static struct place here(const struct reader *reader)
{
    return (struct place){reader->path, (uint32_t)MAX(xmlSAX2GetLineNumber(reader->parser), 1)};
}

static void stop(struct reader *reader, const char *cause, const char *remedy)
{
    if (!reader->failed) {
        problem_set(reader->problem, here(reader), "%s", cause);
        problem_remedy(reader->problem, "%s", remedy);
    }
    reader->failed = true;
    xmlStopParser(reader->parser);
}

static void stop_at_limit(struct reader *reader, const char *what, uint64_t limit)
{
    g_autofree char *cause = g_strdup_printf("more than %s %s", format_count(limit).text, what);
    stop(reader, cause, "that is the limit; check that this is the file you meant");
}

static void *allocate(struct reader *reader, size_t size)
{
    void *memory = try_allocate(reader->document, size);
    if (!memory)
        stop(reader, "out of memory", "raise the limit on memory, or use a smaller file");
    return memory;
}

static const char *keep_trimmed(struct reader *reader, const char *begin, const char *end)
{
    while (begin < end && g_ascii_isspace(*begin))
        begin++;
    while (begin < end && g_ascii_isspace(end[-1]))
        end--;
    char *copy = begin < end ? allocate(reader, (size_t)(end - begin) + 1) : NULL;
    return copy ? memcpy(copy, begin, (size_t)(end - begin)) : "";
}

static const char *keep_name(struct reader *reader, const xmlChar *prefix, const xmlChar *local)
{
    g_autofree char *whole = prefix ? g_strdup_printf("%s:%s", prefix, local) : NULL;
    const char *name = whole ? whole : (const char *)local;
    const char *kept = g_hash_table_lookup(reader->document->names, name);
    if (!kept) {
        kept = keep_trimmed(reader, name, name + strlen(name));
        g_hash_table_add(reader->document->names, (void *)kept);
    }
    return kept;
}

/* libxml2 tells only the line on which a tag ends, but the tag is still in its buffer. Gives the
 * line on which it begins, and that of each attribute. */
static uint32_t find_lines(const struct reader *reader, uint32_t lines[ATTRIBUTES_MAX])
{
    const char *base = (const char *)reader->parser->input->base;
    const char *end = (const char *)reader->parser->input->cur, *at = end;
    uint32_t line = here(reader).line, count = 0;

    while (at > base && *at != '<')
        line -= *--at == '\n';
    uint32_t first_line = line;
    const char *word = at;
    for (char quote = 0; at < end; at++) {
        line += *at == '\n';
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else if (!quote && *at == '=' && count < ATTRIBUTES_MAX && strncmp(word, "xmlns", 5) != 0)
            lines[count++] = line;
        else if (!quote && at > base && g_ascii_isspace(at[-1]) && !g_ascii_isspace(*at))
            word = at;
    }
    while (count < ATTRIBUTES_MAX)
        lines[count++] = line;
    return first_line;
}

/* Each attribute has five fields: name, prefix, namespace, and the two ends of its value. */
static void add_attributes(struct reader *reader, struct xml_element *element,
                           const xmlChar **fields, size_t count)
{
    static const xmlChar FOR_EDITORS[] = "http://www.w3.org/2001/XMLSchema-instance";
    uint32_t lines[ATTRIBUTES_MAX];

    element->place = (struct place){reader->path, find_lines(reader, lines)};
    element->attributes = allocate(reader, count * sizeof *element->attributes);
    for (size_t i = 0; i < count && element->attributes; i++, fields += 5) {
        if (xmlStrEqual(fields[2], FOR_EDITORS))
            continue;
        element->attributes[element->attribute_count++] = (struct xml_attribute){
            keep_name(reader, fields[1], fields[0]),
            keep_trimmed(reader, (const char *)fields[3], (const char *)fields[4]), lines[i]};
    }
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix,
                     G_GNUC_UNUSED const xmlChar *uri, G_GNUC_UNUSED int namespace_count,
                     G_GNUC_UNUSED const xmlChar **namespaces, int attribute_count,
                     G_GNUC_UNUSED int defaulted_count, const xmlChar **attributes)
{
    struct reader *reader = context;
    if (reader->depth == XML_DEPTH_MAX)
        stop_at_limit(reader, "levels of nesting", XML_DEPTH_MAX);
    else if (++reader->element_count > XML_ELEMENTS_MAX)
        stop_at_limit(reader, "elements", XML_ELEMENTS_MAX);
    else if (attribute_count > ATTRIBUTES_MAX)
        stop_at_limit(reader, "attributes on one element", ATTRIBUTES_MAX);
    struct xml_element *element = reader->failed ? NULL : allocate(reader, sizeof *element);
    if (!element)
        return;

    element->name = keep_name(reader, prefix, name);
    if (!reader->failed)
        add_attributes(reader, element, attributes, (size_t)attribute_count);
    if (reader->depth == 0) {
        reader->document->root = element;
    } else {
        struct open_element *parent = &reader->open[reader->depth - 1];
        *parent->next_child = element;
        parent->next_child = &element->next;
    }
    reader->open[reader->depth++] =
        (struct open_element){element, &element->children, reader->text->len};
}

static void on_end(void *context, G_GNUC_UNUSED const xmlChar *name,
                   G_GNUC_UNUSED const xmlChar *prefix, G_GNUC_UNUSED const xmlChar *uri)
{
    struct reader *reader = context;
    if (reader->failed)
        return;
    const struct open_element *open = &reader->open[--reader->depth];
    open->element->text = keep_trimmed(reader, reader->text->str + open->text_begin,
                                       reader->text->str + reader->text->len);
    g_string_truncate(reader->text, open->text_begin);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    struct reader *reader = context;
    if (reader->failed || reader->depth == 0)
        return;
    size_t held = reader->text->len - reader->open[reader->depth - 1].text_begin;
    for (; held == 0 && length > 0 && g_ascii_isspace(*text); length--)
        text++;
    if (held + (size_t)length > XML_MAX_TEXT_LENGTH)
        stop_at_limit(reader, "bytes of text in one element", XML_MAX_TEXT_LENGTH);
    else
        g_string_append_len(reader->text, (const char *)text, length);
}

static void on_entity(void *context, const xmlChar *name, G_GNUC_UNUSED int type,
                      G_GNUC_UNUSED const xmlChar *public_id,
                      G_GNUC_UNUSED const xmlChar *system_id, G_GNUC_UNUSED xmlChar *content)
{
    g_autofree char *cause = g_strdup_printf("the file declares the XML entity \"%s\"", name);
    stop(context, cause, "entities are never expanded; write the text in place");
}

static const char *remedy_for(int code)
{
    switch (code) {
    case XML_ERR_DOCUMENT_EMPTY:
        return "check that this is an XML file";
    case XML_ERR_INVALID_CHAR:
    case XML_ERR_INVALID_ENCODING:
    case XML_ERR_UNSUPPORTED_ENCODING:
    case XML_I18N_CONV_FAILED:
        return "save the file as UTF-8, or name its encoding in <?xml ... encoding=\"...\"?>";
    case XML_ERR_NAME_REQUIRED:
    case XML_ERR_ENTITYREF_SEMICOL_MISSING:
    case XML_ERR_UNDECLARED_ENTITY:
    case XML_WAR_UNDECLARED_ENTITY:
    case XML_ERR_LT_IN_ATTRIBUTE:
        return "in values and text, write & as &amp; and < as &lt;";
    case XML_ERR_TAG_NOT_FINISHED:
    case XML_ERR_TAG_NAME_MISMATCH:
        return "close each element, and check that the file was not cut off";
    case XML_ERR_HYPHEN_IN_COMMENT:
        return "a comment cannot hold two hyphens in a row";
    case XML_ERR_ATTRIBUTE_NOT_STARTED:
        return "put the value between straight quotes";
    case XML_ERR_NO_MEMORY:
        return "raise the limit on memory, or use a smaller file";
    default:
        return "mend the XML on this line or the one before";
    }
}

static void on_error(void *context, xmlErrorPtr error)
{
    struct reader *reader = context;
    if (reader->failed ||
        (error->level == XML_ERR_WARNING && error->code != XML_WAR_UNDECLARED_ENTITY))
        return;
    const char *message = error->message ? error->message : "out of memory";
    reader->failed = true;
    problem_set(reader->problem, here(reader), "malformed XML: %.*s", (int)strcspn(message, "\n"),
                message);
    problem_remedy(reader->problem, "%s", remedy_for(error->code));
}

/* Tools that convert a file often leave its declaration as it was. The first bytes know better. */
static bool declaration_is_stale(const char *bytes, size_t size)
{
    enum { DECLARATION_BYTES_MAX = 80 };
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0 ||
                      memcmp(bytes, "\xef\xbb", 2) == 0))
        return true;
    g_autofree char *start = g_strndup(bytes, MIN(size, DECLARATION_BYTES_MAX));
    start[strcspn(start, ">")] = '\0';
    return strcasestr(start, "utf-16") != NULL;
}

static void run_parser(struct reader *reader, const char *bytes, size_t size)
{
    *reader->parser->sax = (xmlSAXHandler){
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .cdataBlock = on_text,
        .entityDecl = on_entity,
    };
    reader->parser->userData = reader;
    /* Only the five built-in entities exist, so XML_PARSE_NOENT replaces only those. */
    xmlCtxtUseOptions(reader->parser,
                      XML_PARSE_NONET | XML_PARSE_NOENT |
                          (declaration_is_stale(bytes, size) ? XML_PARSE_IGNORE_ENC : 0));
    xmlParseDocument(reader->parser);
    if (!reader->document->root || reader->depth > 0)
        stop(reader, "malformed XML: the file ends too early", "check that it was not cut off");
}

struct xml_document *xml_parse(const char *path, const char *bytes, size_t size,
                               struct problem *problem)
{
    struct reader reader = {.path = path, .problem = problem};

    if (size == 0 || size > XML_BYTES_MAX) {
        problem_set(problem, (struct place){path, 1}, "the file is %s",
                    size == 0 ? "empty" : "too large");
        problem_remedy(problem, "check that this is the file you meant");
        return NULL;
    }
    reader.document = g_new0(struct xml_document, 1);
    reader.document->names = g_hash_table_new(g_str_hash, g_str_equal);
    char *kept_path = try_allocate(reader.document, strlen(path) + 1);
    reader.text = g_string_new("");

    xmlSetStructuredErrorFunc(&reader, on_error);
    reader.parser = kept_path ? xmlCreateMemoryParserCtxt(bytes, (int)size) : NULL;
    if (reader.parser) {
        reader.path = memcpy(kept_path, path, strlen(path) + 1);
        run_parser(&reader, bytes, size);
        xmlFreeDoc(reader.parser->myDoc);
        xmlFreeParserCtxt(reader.parser);
    } else {
        reader.failed = true;
        problem_set(problem, IN_FILE(path), "out of memory");
        problem_remedy(problem, "%s", remedy_for(XML_ERR_NO_MEMORY));
    }
    xmlSetStructuredErrorFunc(NULL, NULL);
    g_string_free(reader.text, TRUE);
    if (reader.failed)
        g_clear_pointer(&reader.document, xml_free);
    return reader.document;
}
