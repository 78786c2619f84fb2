#include "fuzz.h"
#include "session/replay_file.h"
#include "support/json.h"

static void finish(struct replay *replay, const struct problem *problem)
{
    if (replay)
        replay_free(replay);
    else
        refused(problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct problem problem;
    finish(replay_parse("r.replay", (const char *)data, size, &problem), &problem);

    /* The checksum stops nearly every change, so the reader behind it gets them too. */
    json_auto_t *document = json_loadb((const char *)data, size, 0, NULL);
    if (json_is_object(document))
        finish(replay_from_json("r.replay", document, &problem), &problem);
    return 0;
}
