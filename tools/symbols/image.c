#include "symbols/image.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From the C++ run-time library, which SimGrid needs anyway. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle");

enum { NESTING_MAX = 128, ORIGINS_MAX = 8 };

const char *intern_and_free(char *text)
{
    const char *kept = g_intern_string(text);
    g_free(text);
    return kept;
}

static uint32_t add_scope(struct image *image, Dwarf_Die *die, uint32_t caller)
{
    uint32_t index = image->scopes->len;
    guint ranges_before = image->ranges->len;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &begin, &end)) > 0;) {
        /* The linker leaves the functions that it discarded at address 0. */
        if (begin == 0 || begin >= end)
            continue;
        struct scope_range range = {begin, end, index};
        g_array_append_val(image->ranges, range);
    }
    if (image->ranges->len == ranges_before)
        return caller;
    struct scope scope = {*die, caller};
    g_array_append_val(image->scopes, scope);
    return index;
}

static bool static_address(Dwarf_Die *die, Dwarf_Addr *address)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &operations, &count) != 0 || count != 1)
        return false;
    if (operations[0].atom == DW_OP_addr) {
        *address = operations[0].number;
        return true;
    }
    Dwarf_Attribute indexed;
    return operations[0].atom == DW_OP_addrx &&
           dwarf_getlocation_attr(&location, &operations[0], &indexed) == 0 &&
           dwarf_formaddr(&indexed, address) == 0;
}

bool image_read_variable(Dwarf_Die *die, uintptr_t start, struct variable *variable)
{
    Dwarf_Attribute type;
    Dwarf_Word size = 0;
    *variable = (struct variable){.start = start, .name = dwarf_diename(die)};
    if (!variable->name ||
        !dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &type), &variable->type) ||
        dwarf_aggregate_size(&variable->type, &size) != 0)
        return false;
    variable->size = size;
    return true;
}

static void add_global(struct image *image, Dwarf_Die *die)
{
    struct variable global;
    Dwarf_Addr address = 0;
    if (static_address(die, &address) && address != 0 && image_read_variable(die, address, &global))
        g_array_append_val(image->globals, global);
}

static void add_definition(struct image *image, char *name, Dwarf_Die *die)
{
    GPtrArray *definitions = g_hash_table_lookup(image->types, name);
    if (!definitions) {
        definitions = g_ptr_array_new();
        g_hash_table_insert(image->types, g_steal_pointer(&name), definitions);
    }
    g_free(name);
    g_ptr_array_add(definitions, die->addr);
}

static void add_type(struct image *image, Dwarf_Die *die, const char *keyword)
{
    const char *name = dwarf_diename(die);
    if (!name || dwarf_hasattr(die, DW_AT_declaration))
        return;
    if (keyword)
        add_definition(image, g_strconcat(keyword, " ", name, NULL), die);
    add_definition(image, g_strdup(name), die);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_MAX. */
static void index_children(struct image *image, Dwarf_Die *parent, void *owner, uint32_t scope,
                           int depth)
{
    Dwarf_Die die;
    if (depth > NESTING_MAX || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        switch (tag) {
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
            add_type(image, &die, tag == DW_TAG_union_type ? "union" : "struct");
            /* fall through */
        case DW_TAG_namespace:
        case DW_TAG_subprogram:
            if (owner)
                g_hash_table_insert(image->owners, die.addr, owner);
            index_children(image, &die, die.addr,
                           tag == DW_TAG_subprogram ? add_scope(image, &die, NO_SCOPE) : NO_SCOPE,
                           depth + 1);
            break;
        case DW_TAG_inlined_subroutine:
            index_children(image, &die, owner, add_scope(image, &die, scope), depth + 1);
            break;
        case DW_TAG_lexical_block:
            index_children(image, &die, owner, scope, depth + 1);
            break;
        case DW_TAG_variable:
            add_global(image, &die);
            break;
        case DW_TAG_enumeration_type:
            add_type(image, &die, "enum");
            break;
        case DW_TAG_typedef:
        case DW_TAG_base_type:
            add_type(image, &die, NULL);
            break;
        default:
            break;
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_units(struct image *image)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    while (dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0) {
        /* libdw keeps the line table, so later look-ups need little stack. */
        Dwarf_Lines *lines = NULL;
        size_t count = 0;
        dwarf_getsrclines(&root, &lines, &count);
        index_children(image, &root, NULL, NO_SCOPE, 0);
    }
}

static void index_symbols(struct image *image, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym entry;
        for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
            int type = GELF_ST_TYPE(entry.st_info);
            struct elf_symbol symbol = {entry.st_value, entry.st_size,
                                        elf_strptr(elf, header.sh_link, entry.st_name),
                                        type == STT_FUNC, false};
            GElf_Shdr home;
            if (symbol.size == 0 && (type == STT_FUNC || type == STT_NOTYPE) &&
                gelf_getshdr(elf_getscn(elf, entry.st_shndx), &home) &&
                home.sh_flags & SHF_EXECINSTR) {
                symbol.size = home.sh_addr + home.sh_size - symbol.offset;
                symbol.is_label = true;
            }
            if (symbol.name && symbol.size > 0 &&
                (type == STT_FUNC || type == STT_OBJECT || symbol.is_label))
                g_array_append_val(image->symbols, symbol);
        }
    }
}

static void read_image(struct image *image, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && elf_cntl(elf, ELF_C_FDREAD) == 0) {
        index_symbols(image, elf);
        image->frame_rules = dwarf_getcfi_elf(elf);
        image->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
        if (image->dwarf)
            index_units(image);
    }
    close(descriptor);
}

struct image *image_open(const char *path)
{
    static GHashTable *images;
    if (!images)
        images = g_hash_table_new(g_str_hash, g_str_equal);
    struct image *image = g_hash_table_lookup(images, path);
    if (image)
        return image;
    image = g_new0(struct image, 1);
    image->scopes = g_array_new(FALSE, FALSE, sizeof(struct scope));
    image->ranges = g_array_new(FALSE, FALSE, sizeof(struct scope_range));
    image->globals = g_array_new(FALSE, FALSE, sizeof(struct variable));
    image->symbols = g_array_new(FALSE, FALSE, sizeof(struct elf_symbol));
    image->owners = g_hash_table_new(NULL, NULL);
    image->types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    image->frames = g_hash_table_new(NULL, NULL);
    read_image(image, path);
    g_hash_table_insert(images, g_strdup(path), image);
    return image;
}

struct image *image_of_process(const struct run_result *run, uint32_t process, uintptr_t address,
                               uintptr_t *offset)
{
    const struct process_info *info = &run->processes[process];
    if (info->image_path && address - info->image_base < info->image_size) {
        *offset = address - info->image_base;
        return image_open(info->image_path);
    }
    const struct module_info *module = run_module_at(run, address);
    if (!module)
        return NULL;
    *offset = address - module->base;
    return image_open(module->path);
}

void image_load_all(const struct run_result *run)
{
    for (uint32_t i = 0; i < run->module_count; i++)
        image_open(run->modules[i].path);
}

/* The DIE that sits inside the namespace or class, which a definition or a copy refers to. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int i = 0; i < ORIGINS_MAX; i++)
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
             !dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die;
}

static void prepend_part(GString *name, const char *part)
{
    if (name->len > 0)
        g_string_prepend(name, "::");
    size_t length = g_str_has_prefix(part, "operator") ? strlen(part) : strcspn(part, "<");
    g_string_prepend_len(name, part, (gssize)length);
}

const char *image_function_name(struct image *image, Dwarf_Die *die)
{
    GString *name = g_string_new(NULL);
    Dwarf_Die current = *die;
    for (int depth = 0; depth < NESTING_MAX; depth++) {
        current = declaration_of(current);
        const char *part = dwarf_diename(&current);
        if (part && part[0] != '<') {
            prepend_part(name, part);
        } else if (dwarf_tag(&current) != DW_TAG_namespace &&
                   g_str_has_prefix(name->str, "operator()")) {
            g_string_erase(name, 0, (gssize)strcspn(name->str, ":"));
            g_string_prepend(name, "lambda");
        }
        void *owner = g_hash_table_lookup(image->owners, current.addr);
        if (!owner || !dwarf_die_addr_die(image->dwarf, owner, &current))
            break;
    }
    if (name->len == 0)
        g_string_assign(name, "??");
    return intern_and_free(g_string_free(name, FALSE));
}

const struct elf_symbol *image_symbol_at(const struct image *image, uintptr_t offset)
{
    const struct elf_symbol *label = NULL;
    for (guint i = 0; i < image->symbols->len; i++) {
        const struct elf_symbol *symbol = &g_array_index(image->symbols, struct elf_symbol, i);
        if (offset - symbol->offset >= symbol->size)
            continue;
        if (!symbol->is_label)
            return symbol;
        if (!label || symbol->offset > label->offset)
            label = symbol;
    }
    return label;
}

/* Drops template arguments, parameters and a template's return type. */
static char *bare_name(const char *demangled)
{
    static const char anonymous[] = "(anonymous namespace)::";
    GString *name = g_string_new(NULL);
    int depth = 0;
    for (const char *at = demangled; *at; at++) {
        if (g_str_has_prefix(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (depth == 0 && g_str_has_prefix(at, "operator")) {
            size_t length = strlen("operator(");
            g_string_append_len(
                name, at,
                (gssize)(strlen(at) < length ? strlen(at) : length + strcspn(at + length, "(")));
            break;
        } else if (*at == '<' || *at == '>') {
            depth += *at == '<' ? 1 : -1;
        } else if (depth == 0 && *at == '(') {
            break;
        } else if (depth == 0 && *at == ' ' && strchr(at, '(')) {
            g_string_truncate(name, 0);
        } else if (depth == 0) {
            g_string_append_c(name, *at);
        }
    }
    return g_string_free(name, FALSE);
}

const char *image_symbol_name(const struct elf_symbol *symbol)
{
    int status = 0;
    char *demangled =
        g_str_has_prefix(symbol->name, "_Z") ? demangle(symbol->name, NULL, NULL, &status) : NULL;
    /* The compiler marks the copies that it makes with a suffix, as in "pop.part.0". */
    char *name =
        demangled ? bare_name(demangled) : g_strndup(symbol->name, strcspn(symbol->name, "."));
    free(demangled);
    return intern_and_free(name);
}

bool image_find_type(const struct image *image, const char *name, uint32_t nth, Dwarf_Die *type)
{
    const GPtrArray *definitions = g_hash_table_lookup(image->types, name);
    return definitions && nth < definitions->len &&
           dwarf_die_addr_die(image->dwarf, definitions->pdata[nth], type);
}

uint32_t image_scope_at(const struct image *image, uintptr_t offset)
{
    for (guint i = image->ranges->len; i-- > 0;) {
        const struct scope_range *range = &g_array_index(image->ranges, struct scope_range, i);
        if (range->begin <= offset && offset < range->end)
            return range->scope;
    }
    return NO_SCOPE;
}
