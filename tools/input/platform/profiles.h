/* A host's speed and state over time, in SimGrid's format for speed_file and state_file. */
#ifndef A5DES_INPUT_PLATFORM_PROFILES_H
#define A5DES_INPUT_PLATFORM_PROFILES_H

#include "support/xml/xml.h"

/* Host properties that hold the text of such a file, with semicolons between its lines. */
#define SPEED_PROFILE_PROPERTY "speed-profile"
#define STATE_PROFILE_PROPERTY "state-profile"

bool is_profile_property(const char *name);
/* The problem has no place. */
bool profile_check(const char *property, const char *text, struct problem *problem);

/* Reads the files that a host names into those properties, so that the platform's text has all. */
bool profiles_embed(struct xml_document *document, struct xml_element *host,
                    struct problem *problem);
/* Replaces the two properties by the one that the engine reads. */
bool profiles_normalise(struct xml_document *document, struct xml_element *host,
                        struct problem *problem);

#endif
