/* SimGrid's platform format: its names and units, and the parts of it that we do not model. */
#ifndef A5DES_INPUT_PLATFORM_SIMGRID_XML_H
#define A5DES_INPUT_PLATFORM_SIMGRID_XML_H

#include "support/xml/xml.h"

/* Checks the tree and rewrites it in the only spellings that SimGrid takes. What we do not model is
 * removed, with a line added to `notes` for each kind. The <prop> rows of hosts are left alone. */
bool simgrid_xml_normalise(struct xml_document *document, GPtrArray *notes,
                           struct problem *problem);

/* Whether the element makes hosts. */
bool simgrid_xml_is_host(const struct xml_element *element);

/* Adds "FILE:LINE: note: TEXT", unless an earlier line has the same note. */
void add_note(GPtrArray *notes, struct place place, const char *text, ...) PRINTF_LIKE(3);

#endif
