/* A saved run (docs/commands.md, "Replay files"). Reading and writing one needs no engine. */
#ifndef A5DES_SESSION_REPLAY_FILE_H
#define A5DES_SESSION_REPLAY_FILE_H

#include "search/replay/record.h"
#include "session/checkpoints.h"
#include "session/recipe.h"

struct replay {
    /* With its texts. A replay that was read has the target as it was typed. */
    struct recipe *recipe;
    /* Where else the target may be: where it was, at the same path from the replay file, and in
     * that file's own folder. Only a replay that was read has the last two. */
    char *absolute_target, *relative_target, *adjacent_target;
    char *working_folder; /* as the guests saw it; NULL in older files */
    json_t *kept; /* of a replay that was read, or NULL; replay_locate may give it to the recipe */
    uint64_t seed;
    struct record *choices;
    struct checkpoints checkpoints;

    int model_version;
    json_t *guests; /* as simulation_guests gave them */
    json_t *inputs; /* the `path` and `sha256` of each file that it read; NULL in older files */

    /* How the run ended. */
    char *verdict, *message;
    int status;
    uint64_t digest, steps;
    uint64_t cause;    /* its cause_key, or 0 for a pass */
    json_t *functions; /* from replay_functions; NULL in files of the first release */
    int64_t virtual_ns;
};

/* These give NULL for a problem. `path` places `relative_target`. */
struct replay *replay_read(const char *path, struct problem *problem);
struct replay *replay_parse(const char *path, const char *bytes, size_t size,
                            struct problem *problem);
/* The same for a document whose checksum has been found right, or is not to be asked. */
struct replay *replay_from_json(const char *path, json_t *document, struct problem *problem);

bool replay_write(const struct replay *replay, const char *path, struct problem *problem);
void replay_free(struct replay *replay);

#endif
