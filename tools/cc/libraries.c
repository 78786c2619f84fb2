#include "cc/libraries.h"

#include "cc/arguments.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct survey {
    struct linked_libraries found;
    GPtrArray *searched; /* folders */
    GPtrArray *files;    /* real paths, in the order in which they are read */
};

static const char *value_of(const char *const *word)
{
    return arguments_width(word) == 2 ? word[1] : *word + 2;
}

static void add_once(GPtrArray *list, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(text));
}

static bool is_shared_library(const char *path)
{
    return g_regex_match_simple("\\.so(\\.[0-9]+)*$", path, 0, 0);
}

/* The first folder's file of either name, for g_free; or NULL. */
static char *search(const GPtrArray *folders, const char *name, const char *other_name)
{
    for (guint i = 0; i < 2 * folders->len; i++) {
        g_autofree char *path =
            g_build_filename(folders->pdata[i / 2], i % 2 ? other_name : name, NULL);
        if (access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* The file that this word brings into the link, for g_free; or NULL. */
static char *file_named(const struct survey *survey, const char *const *word)
{
    if (!g_str_has_prefix(*word, "-l"))
        return **word == '-' ? NULL : g_strdup(*word);
    const char *name = value_of(word);
    if (*name == ':')
        return search(survey->searched, name + 1, name + 1);
    g_autofree char *shared = g_strdup_printf("lib%s.so", name);
    g_autofree char *archive = g_strdup_printf("lib%s.a", name);
    return search(survey->searched, shared, archive);
}

static void add_run_path(struct survey *survey, const char *list, const char *library)
{
    g_autofree char *origin = g_path_get_dirname(library);
    g_autoptr(GString) expanded = g_string_new(list);
    g_string_replace(expanded, "${ORIGIN}", "$ORIGIN", 0);
    g_string_replace(expanded, "$ORIGIN", origin, 0);
    g_auto(GStrv) folders = g_strsplit(expanded->str, ":", -1);
    for (char **folder = folders; *folder; folder++)
        add_once(survey->searched, *folder);
}

static void read_needs(struct survey *survey, const char *library, Elf *elf, Elf_Data *data,
                       size_t names)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
            add_run_path(survey, elf_strptr(elf, names, entry.d_un.d_val), library);
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, names, entry.d_un.d_val);
        if (entry.d_tag != DT_NEEDED || !name)
            continue;
        g_autofree char *file = g_path_get_basename(name);
        g_autofree char *path = search(survey->searched, file, file);
        g_autofree char *real = path ? realpath(path, NULL) : NULL;
        if (real)
            add_once(survey->files, real);
    }
}

static void read_library(struct survey *survey, const char *library)
{
    int descriptor = open(library, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type == SHT_DYNAMIC)
            read_needs(survey, library, elf, elf_getdata(section, NULL), header.sh_link);
        Elf_Data *symbols = header.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && *name)
                g_ptr_array_add(survey->found.names, g_strdup(name));
        }
    }
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
}

struct linked_libraries libraries_find(const char *const *arguments)
{
    g_autoptr(GPtrArray) searched = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    struct survey survey = {
        {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)},
        searched,
        files};
    for (const char *const *word = arguments; *word; word += arguments_width(word))
        if (g_str_has_prefix(*word, "-L"))
            add_once(searched, value_of(word));
    for (const char *const *word = arguments; *word; word += arguments_width(word)) {
        g_autofree char *path = file_named(&survey, word);
        g_autofree char *real = path && is_shared_library(path) ? realpath(path, NULL) : NULL;
        if (!real)
            continue;
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *real_folder = realpath(folder, NULL);
        add_once(survey.found.folders, real_folder);
        add_once(files, real);
    }
    for (guint i = 0; i < files->len; i++)
        read_library(&survey, files->pdata[i]);
    return survey.found;
}

void libraries_clear(struct linked_libraries *libraries)
{
    g_ptr_array_unref(libraries->folders);
    g_ptr_array_unref(libraries->names);
}

char *libraries_run_path(const char *output, const char *folder)
{
    g_autofree char *given = g_path_get_dirname(output);
    g_autofree char *origin = realpath(given, NULL);
    g_auto(GStrv) from = g_strsplit(origin ? origin : "", "/", -1);
    g_auto(GStrv) to = g_strsplit(folder, "/", -1);
    guint common = 0;
    while (from[common] && to[common] && strcmp(from[common], to[common]) == 0)
        common++;
    GString *path = g_string_new("$ORIGIN");
    for (guint i = common; from[i]; i++)
        g_string_append(path, "/..");
    for (guint i = common; to[i]; i++)
        g_string_append_printf(path, "/%s", to[i]);
    return g_string_free(path, FALSE);
}
