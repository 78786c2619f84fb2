#include "guest/loader/search.h"

#include "guest/host_view.h"

#include <string.h>

bool search_is_built_in(const char *name)
{
    static const char *const stems[] = {"libc",    "libm",     "libpthread", "libdl",    "librt",
                                        "libutil", "libgcc_s", "libstdc++",  "libatomic"};
    const char *slash = strrchr(name, '/');
    name = slash ? slash + 1 : name;
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (g_str_has_prefix(name, stems[i]) && g_str_has_prefix(name + strlen(stems[i]), ".so."))
            return true;
    return g_str_has_prefix(name, "ld-linux");
}

/* For g_free. */
static char *expand_origin(const char *text, const struct seeker *seeker)
{
    g_autofree char *origin = g_path_get_dirname(host_view_code_path(seeker->path));
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, "${ORIGIN}", "$ORIGIN", 0);
    g_string_replace(expanded, "$ORIGIN", origin, 0);
    return g_string_free(expanded, FALSE);
}

static void add_folders(GStrvBuilder *paths, const char *folders, const struct seeker *seeker,
                        const char *name)
{
    g_auto(GStrv) list = g_strsplit(folders ? folders : "", ":", -1);
    for (char **item = list; *item; item++) {
        g_autofree char *folder = expand_origin(**item ? *item : ".", seeker);
        g_autofree char *path = g_strconcat(folder, "/", name, NULL);
        g_strv_builder_add(paths, path);
    }
}

char **search_paths(const char *name, const struct seeker *seeker, const char *library_path)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (strchr(name, '/')) {
        g_autofree char *path = expand_origin(name, seeker);
        g_strv_builder_add(paths, path);
        return g_strv_builder_end(paths);
    }
    const struct seeker *heir = seeker->guest->runpath ? NULL : seeker;
    for (const struct seeker *at = heir; at; at = at->loader)
        if (!at->guest->runpath)
            add_folders(paths, at->guest->rpath, at, name);
    add_folders(paths, library_path, seeker, name);
    add_folders(paths, seeker->guest->runpath, seeker, name);
    add_folders(paths, SYSTEM_LIBRARY_FOLDERS, seeker, name);
    return g_strv_builder_end(paths);
}
