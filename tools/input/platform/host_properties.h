/* Our own <prop> rows of a platform's hosts. */
#ifndef A5DES_INPUT_PLATFORM_HOST_PROPERTIES_H
#define A5DES_INPUT_PLATFORM_HOST_PROPERTIES_H

#include "engine/platform.h"
#include "support/xml/xml.h"

/* Whether we know the property, and it can have this value. The problem has no place. */
bool host_property_check(const char *name, const char *value, struct problem *problem);
/* A value in the engine's form, as a user would write it. */
struct value_text host_property_text(const struct property_info *property, int64_t value);

/* The value of the host's property as it stands in the tree, or NULL. */
const char *host_property_get(const struct xml_element *host, const char *name);
void host_property_set(struct xml_document *document, struct xml_element *host, const char *name,
                       const char *value);
/* Gives the row that it has taken out, or NULL. */
const struct xml_element *host_property_remove(struct xml_element *host, const char *name);

/* Rewrites the host's properties in the engine's form, and drops foreign ones with a note. */
bool host_properties_normalise(struct xml_document *document, struct xml_element *host,
                               GPtrArray *notes, struct problem *problem);

#endif
