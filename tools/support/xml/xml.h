/* An XML file as a small tree with line numbers. Parsing never reads another file or the network.
 * In a scenario's tree, ${...} is already replaced, and elements whose if= or unless= does not
 * hold are gone, as are those two attributes. */
#ifndef A5DES_SUPPORT_XML_XML_H
#define A5DES_SUPPORT_XML_XML_H

#include "support/values.h"

#include <glib.h>

enum { XML_BYTES_MAX = 256 << 20, XML_DEPTH_MAX = 200, XML_ELEMENTS_MAX = 4000000 };

struct xml_attribute {
    const char *name;
    const char *value; /* UTF-8, without the spaces around it */
    uint32_t line;
};

struct xml_element {
    const char *name;
    struct place place;
    const char *text; /* its own text, without the spaces around it; "" for none */
    struct xml_attribute *attributes;
    uint32_t attribute_count;
    struct xml_element *children, *next;
};

#define XML_FOR_EACH(child, parent)                                                                \
    for (const struct xml_element *child = (parent)->children; child; child = child->next)

/* A list of names that ends with NULL: NAMES("name", "size"). */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

bool xml_is(const struct xml_element *element, const char *name);
/* The first child of that name, or NULL. */
const struct xml_element *xml_child(const struct xml_element *element, const char *name);

/* Refuses text, and attributes and children that are not listed. A NULL list allows none. */
bool xml_check(const struct xml_element *element, const char *const *attributes,
               const char *const *children, struct problem *problem);
/* Refuses an element that lacks one of these attributes. */
bool xml_require(const struct xml_element *element, const char *const *attributes,
                 struct problem *problem);

/* NULL if the attribute is absent. */
const char *xml_string(const struct xml_element *element, const char *attribute);
/* These leave the result alone if the attribute is absent, so set the default first. */
bool xml_value(const struct xml_element *element, const char *attribute, enum value_type type,
               struct range allowed, int64_t *value, struct problem *problem);
bool xml_range(const struct xml_element *element, const char *attribute, enum value_type type,
               struct range allowed, struct range *range, struct problem *problem);
bool xml_count(const struct xml_element *element, const char *attribute, struct range allowed,
               uint32_t *count, struct problem *problem);
bool xml_switch(const struct xml_element *element, const char *attribute, bool *on,
                struct problem *problem);
bool xml_keyword(const struct xml_element *element, const char *attribute,
                 const char *const *keywords, int64_t *index, struct problem *problem);

/* Where the attribute stands, or else the element. */
struct place xml_place(const struct xml_element *element, const char *attribute);
/* Pins a problem on an attribute: its line, and `<element attribute>: ` before the cause.
 * Returns false. */
bool xml_blame(const struct xml_element *element, const char *attribute, struct problem *problem);

/* Owns a tree and its strings. */
struct xml_document;

/* `path` is only for messages. NULL for a problem. */
struct xml_document *xml_parse(const char *path, const char *bytes, size_t size,
                               struct problem *problem);
struct xml_element *xml_root(struct xml_document *document);
void xml_free(struct xml_document *document);

/* Zeroed memory, and a copy of a string, that last as long as the document. */
void *xml_allocate(struct xml_document *document, size_t size);
char *xml_keep(struct xml_document *document, const char *text);

/* The tree as UTF-8 without comments, each attribute on the line that it came from. g_free it. */
char *xml_format(const struct xml_element *root);
/* Appends text so that it stays text inside a double-quoted attribute or an element. */
void xml_append_escaped(GString *out, const char *text);

#endif
