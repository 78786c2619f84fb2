/* Reads the dynamic symbol table of a guest file, with its versions. */
#include "guest/abi.h"
#include "guest/loader/elf_reader.h"
#include "guest/loader/imports.h"

#include <gelf.h>
#include <string.h>

enum { VERSION_HIDDEN = 0x8000, VERSIONS_MAX = VERSION_HIDDEN };

const char *reader_text(const struct reader *reader, size_t section, size_t offset)
{
    const char *text = elf_strptr(reader->elf, section, offset);
    return g_string_chunk_insert(reader->guest->texts, text ? text : "");
}

/* NULL if the file has no such section. */
static Elf_Data *find_section(const struct reader *reader, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

/* The next place in a chain of version records, or -1 at its end. */
static int follow(int place, uint32_t distance)
{
    return distance && distance < (uint32_t)(INT_MAX - place) ? place + (int)distance : -1;
}

static void read_defined_versions(const struct reader *reader, GHashTable *versions)
{
    GElf_Shdr header = {0};
    Elf_Data *data = find_section(reader, SHT_GNU_verdef, &header);
    GElf_Verdef version;
    GElf_Verdaux name;
    for (int at = 0; at >= 0 && gelf_getverdef(data, at, &version);
         at = follow(at, version.vd_next))
        if (!(version.vd_flags & VER_FLG_BASE) &&
            gelf_getverdaux(data, follow(at, version.vd_aux), &name))
            g_hash_table_insert(versions, GUINT_TO_POINTER(version.vd_ndx),
                                (void *)reader_text(reader, header.sh_link, name.vda_name));
}

static void read_needed_versions(const struct reader *reader, GHashTable *versions)
{
    GElf_Shdr header = {0};
    Elf_Data *data = find_section(reader, SHT_GNU_verneed, &header);
    GElf_Verneed file;
    GElf_Vernaux version;
    for (int at = 0; at >= 0 && gelf_getverneed(data, at, &file); at = follow(at, file.vn_next))
        for (int next = follow(at, file.vn_aux); next >= 0 && gelf_getvernaux(data, next, &version);
             next = follow(next, version.vna_next))
            g_hash_table_insert(versions, GUINT_TO_POINTER(version.vna_other),
                                (void *)reader_text(reader, header.sh_link, version.vna_name));
}

static void add_export(struct guest *guest, const struct symbol *symbol, bool is_default)
{
    if (is_default)
        g_hash_table_insert(guest->exports, (void *)symbol->name, (void *)symbol);
    if (symbol->version) {
        g_autofree char *full = g_strconcat(symbol->name, "@", symbol->version, NULL);
        g_hash_table_insert(guest->exports, g_string_chunk_insert(guest->texts, full),
                            (void *)symbol);
    }
}

static struct symbol digest_symbol(const Elf64_Sym *entry)
{
    int binding = ELF64_ST_BIND(entry->st_info);
    bool defined = entry->st_shndx != SHN_UNDEF;
    return (struct symbol){.offset = entry->st_value,
                           .size = entry->st_size,
                           .type = ELF64_ST_TYPE(entry->st_info),
                           .defined = defined,
                           .weak = binding == STB_WEAK,
                           .unique = binding == STB_GNU_UNIQUE,
                           .binds_locally =
                               binding == STB_LOCAL ||
                               (defined && ELF64_ST_VISIBILITY(entry->st_other) != STV_DEFAULT)};
}

bool reader_read_symbols(struct reader *reader)
{
    struct guest *guest = reader->guest;
    GElf_Shdr header = {0};
    Elf_Data *numbers = find_section(reader, SHT_GNU_versym, &header);
    const Elf_Data *data = find_section(reader, SHT_DYNSYM, &header);
    if (!data || !data->d_buf)
        return true;
    const Elf64_Shdr *names = elf64_getshdr(elf_getscn(reader->elf, header.sh_link));
    if (!names)
        return reader_damaged(reader);
    g_autoptr(GHashTable) versions = g_hash_table_new(NULL, NULL);
    read_defined_versions(reader, versions);
    read_needed_versions(reader, versions);

    const Elf64_Sym *entries = data->d_buf;
    g_array_set_size(guest->symbols, (guint)(data->d_size / sizeof *entries));
    for (guint i = 0; i < guest->symbols->len; i++) {
        struct symbol *symbol = &g_array_index(guest->symbols, struct symbol, i);
        GElf_Versym number = 0;
        gelf_getversym(numbers, (int)i, &number);
        *symbol = digest_symbol(&entries[i]);
        symbol->name = reader_text(reader, header.sh_link, entries[i].st_name);
        symbol->name_offset = names->sh_addr + entries[i].st_name;
        symbol->version = g_hash_table_lookup(versions, GUINT_TO_POINTER(number % VERSIONS_MAX));
        if (symbol->defined && ELF64_ST_BIND(entries[i].st_info) != STB_LOCAL)
            add_export(guest, symbol, !(number & VERSION_HIDDEN));
    }
    return true;
}

/* Natively these would lie in libstdc++.so, so they must not keep their module from unloading. */
static bool is_of_cxx_library(const struct guest *guest, const struct symbol *symbol,
                              const struct symbol *first_constant)
{
    static const char *const prefixes[] = {"_ZNSt", "_ZNSs", "_ZNSb", "_ZGVNSt", "_ZN9__gnu_cxx"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(symbol->name, prefixes[i]))
            return true;
    return first_constant && symbol->type == STT_OBJECT &&
           symbol->offset >= first_constant->offset && symbol->offset < guest->writable_begin;
}

bool reader_sort_symbols(struct reader *reader)
{
    struct guest *guest = reader->guest;
    const struct symbol *first_constant =
        elf_find_export(guest, GUEST_LIBRARY_CONSTANTS_SYMBOL, NULL);
    guest->knows_libraries = first_constant != NULL;
    guest->has_main = true;
    for (guint i = 0; i < guest->symbols->len; i++) {
        struct symbol *symbol = &g_array_index(guest->symbols, struct symbol, i);
        if (symbol->defined && symbol->type == STT_GNU_IFUNC)
            return reader_refuse(reader, IFUNC_REMEDY,
                                 "this guest chooses the code of %s by the real CPU", symbol->name);
        if (!symbol->defined && strcmp(symbol->name, "main") == 0)
            guest->has_main = false;
        symbol->is_hook = import_replaces_definition(symbol->name);
        if (symbol->unique && is_of_cxx_library(guest, symbol, first_constant))
            symbol->unique = false;
    }
    return true;
}

const struct symbol *elf_find_export(const struct guest *guest, const char *name,
                                     const char *version)
{
    const struct symbol *found = g_hash_table_lookup(guest->exports, name);
    /* A definition without a version serves for any. */
    if (!version || (found && (!found->version || strcmp(found->version, version) == 0)))
        return found;
    g_autofree char *full = g_strconcat(name, "@", version, NULL);
    return g_hash_table_lookup(guest->exports, full);
}
