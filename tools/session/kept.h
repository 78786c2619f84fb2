/* Copies of the guests, libraries and files that a run has used, with which its replay file works
 * on any machine. Their list is the file's "kept" (docs/commands.md). In memory, each "copy" in it
 * is an absolute path. */
#ifndef A5DES_SESSION_KEPT_H
#define A5DES_SESSION_KEPT_H

#include "input/scenario/scenario.h"
#include "support/json.h"

/* Copies all that this process's runs have used into `folder`, and gives a new list; NULL for a
 * problem. `guest_paths` are those of the scenario's guests. */
json_t *kept_make(const char *folder, const struct scenario *scenario, const GPtrArray *guest_paths,
                  struct problem *problem);

/* New lists for a replay file in `folder`, and from one. The latter is NULL if malformed. */
json_t *kept_for_file(const json_t *kept, const char *folder);
json_t *kept_from_file(const json_t *kept, const char *folder);

/* Whether every copy is there, with the content that it had. */
bool kept_check(const json_t *kept, struct problem *problem);
/* From now on this process's guests see the copies, and nothing of the host. */
void kept_use(const json_t *kept);
/* The copy of that guest, or NULL. With NULL for `guest`, that of the first. */
const char *kept_guest(const json_t *kept, const struct scenario_guest *guest);

#endif
