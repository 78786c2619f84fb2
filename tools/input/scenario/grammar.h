/* The names that a scenario may use. The reader checks files against this table, and the shipped
 * schema is written from it. */
#ifndef A5DES_INPUT_SCENARIO_GRAMMAR_H
#define A5DES_INPUT_SCENARIO_GRAMMAR_H

#include "support/xml/xml.h"

struct grammar_attribute {
    const char *name; /* NULL ends a list */
    const char *meaning;
    bool required;
    bool numeric;                /* a number, with or without a unit, or a range of them */
    const char *const *keywords; /* for an editor to offer; or NULL */
};

struct grammar_element {
    const char *name; /* NULL ends the list */
    const char *meaning;
    const struct grammar_attribute *attributes;
    const char *const *children; /* or NULL */
    bool has_text;
    bool unconditional; /* takes neither if= nor unless= */
    bool takes_host_options;
    bool holds_workload; /* the workload compiler checks its children */
};

/* The first is the root. */
extern const struct grammar_element scenario_grammar[];

/* Every struct grammar_attribute of the element, with the conditions and the host's options. */
GArray *grammar_attributes(const struct grammar_element *element);
bool grammar_requires(const char *element, const char *attribute);
/* Checks the whole tree, whatever its conditions say, so that no misspelling lies hidden. */
bool grammar_check(const struct xml_element *root, struct problem *problem);

#endif
