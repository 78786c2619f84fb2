#include "session/guest_build.h"

#include "cc/cc.h"
#include "cc/patched_runtime.h"
#include "support/json.h"
#include "support/paths.h"

#include <string.h>

static char *own_patch_text(const struct scenario_guest *wanted, struct recipe *recipe,
                            struct problem *problem)
{
    const char *saved = json_string_value(json_object_get(recipe->patches, wanted->fault));
    if (saved)
        return g_strdup(saved);
    char *text = patch_read(wanted->patch, problem);
    if (!text)
        return NULL;
    /* Copies of a recipe share the old object. */
    json_auto_t *old = recipe->patches;
    recipe->patches = old ? json_copy(old) : json_object();
    json_put(recipe->patches, wanted->fault, json_string(text));
    return text;
}

/* An orchestration must see a shipped fault's headers too, so that is applied too. */
static bool add_runtime(const struct scenario_guest *wanted, struct recipe *recipe,
                        GStrvBuilder *inputs, GStrvBuilder *flags, struct problem *problem)
{
    if (!wanted->fault) {
        g_autofree char *archive = installed_path("lib/a5des/guests/libruntime.a");
        g_strv_builder_add(inputs, archive);
        return true;
    }
    g_autofree char *path =
        wanted->patch ? g_strdup(wanted->patch) : shipped_path(SHIPPED_FAULT, wanted->fault);
    g_autofree char *text =
        wanted->patch ? own_patch_text(wanted, recipe, problem) : patch_read(path, problem);
    g_autofree char *archive =
        wanted->patch ? NULL : installed_path("lib/a5des/guests/libruntime-%s.a", wanted->fault);
    return text &&
           patched_runtime_build((struct patch){path, text}, archive, inputs, flags, problem);
}

char *guest_build(const struct scenario_guest *wanted, struct recipe *recipe,
                  struct problem *problem)
{
    if (wanted->library)
        return g_strdup(wanted->library);
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new();
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_strv_builder_addv(inputs, (const char **)wanted->sources);
    if (wanted->is_runtime && !add_runtime(wanted, recipe, inputs, flags, problem))
        return NULL;
    g_strv_builder_addv(flags, (const char **)wanted->flags);
    if (wanted->is_runtime && wanted->sources[0])
        g_strv_builder_add(flags, "-Wl,--require-defined=aicpu_orchestration_entry");
    g_auto(GStrv) input_list = g_strv_builder_end(inputs);
    g_auto(GStrv) flag_list = g_strv_builder_end(flags);
    return cc_build_cached((const char *const *)input_list, (const char *const *)flag_list,
                           problem);
}

char *guest_build_library(const struct scenario_guest *wanted, struct problem *problem)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "-shared");
    g_strv_builder_addv(builder, (const char **)wanted->flags);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    return cc_build_cached(wanted->sources, (const char *const *)flags, problem);
}
