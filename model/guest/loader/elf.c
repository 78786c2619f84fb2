/* Reads a guest file, and refuses whatever the loader could not map faithfully. */
#include "guest/loader/elf.h"

#include "guest/abi.h"
#include "guest/loader/imports.h"
#include "guest/loader/space.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUILD_REMEDY "build it with: a5des cc SOURCE... -o GUEST.so"
#define REBUILD_REMEDY "build it again with this a5des"

struct reader {
    struct guest *guest;
    Elf *elf;
    const char *bytes;
    size_t size;
    const Elf64_Sym *symbols;
    size_t symbol_count, names_section;
    char *cause;
    const char *remedy;
};

__attribute__((format(printf, 3, 4))) static bool refuse(struct reader *reader, const char *remedy,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reader->cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    reader->remedy = remedy;
    return false;
}

static bool damaged(struct reader *reader)
{
    return refuse(reader, REBUILD_REMEDY, "this guest is damaged or cut short");
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t begin, uint64_t end)
{
    return offset >= begin && offset <= end && size <= end - offset;
}

static bool open_elf(struct reader *reader, const char *path)
{
    struct guest *guest = reader->guest;
    guest->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (guest->descriptor < 0 || fstat(guest->descriptor, &guest->identity) != 0)
        return refuse(reader, "", "cannot read this guest: %s", strerror(errno));
    if (!S_ISREG(guest->identity.st_mode))
        return refuse(reader, BUILD_REMEDY, "this is not a guest: it is not a regular file");
    char magic[SELFMAG];
    if (pread(guest->descriptor, magic, SELFMAG, 0) != SELFMAG ||
        memcmp(magic, ELFMAG, SELFMAG) != 0)
        return refuse(reader, BUILD_REMEDY, "this is not a guest: it is not a linked program");
    elf_version(EV_CURRENT);
    reader->elf = elf_begin(guest->descriptor, ELF_C_READ_MMAP, NULL);
    if (!reader->elf || elf_kind(reader->elf) != ELF_K_ELF)
        return damaged(reader);
    const Elf64_Ehdr *header = elf64_getehdr(reader->elf);
    if (!header || header->e_machine != EM_X86_64)
        return refuse(reader, BUILD_REMEDY, "this is not a guest: it is not for x86-64");
    if (header->e_type == ET_REL)
        return refuse(reader, "link it with: a5des cc OBJECT... -o GUEST.so",
                      "this is not a guest: it is an object file");
    reader->bytes = elf_rawfile(reader->elf, &reader->size);
    if (!reader->bytes ||
        !lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 0, reader->size))
        return damaged(reader);
    return true;
}

static const char *symbol_name(const struct reader *reader, const Elf64_Sym *symbol)
{
    const char *name = elf_strptr(reader->elf, reader->names_section, symbol->st_name);
    return name ? name : "";
}

static const Elf64_Sym *find_symbol(const struct reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->symbol_count; i++)
        if (strcmp(symbol_name(reader, &reader->symbols[i]), name) == 0)
            return &reader->symbols[i];
    return NULL;
}

static bool read_symbols(struct reader *reader)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        const Elf_Data *data =
            header && header->sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            reader->symbols = data->d_buf;
            reader->symbol_count = data->d_size / sizeof(Elf64_Sym);
            reader->names_section = header->sh_link;
        }
    }
    const Elf64_Sym *descriptor = find_symbol(reader, GUEST_DESCRIPTOR_SYMBOL);
    if (!descriptor || descriptor->st_shndx == SHN_UNDEF)
        return refuse(reader, BUILD_REMEDY, "this is not a guest: a5des cc did not link it");
    reader->guest->descriptor_offset = descriptor->st_value;
    const Elf64_Sym *main_symbol = find_symbol(reader, "main");
    if (main_symbol && main_symbol->st_shndx == SHN_UNDEF)
        return refuse(reader, "link it with a test program, and run that",
                      "this guest is a library: it has no main function");
    return true;
}

static bool add_loaded_segment(struct reader *reader, const Elf64_Phdr *segment)
{
    struct guest *guest = reader->guest;
    if (!lies_within(segment->p_offset, segment->p_filesz, 0, reader->size) ||
        segment->p_filesz > segment->p_memsz || segment->p_vaddr < guest->bss_end ||
        (segment->p_vaddr - segment->p_offset) % PAGE_BYTES != 0)
        return damaged(reader);
    if (!lies_within(segment->p_vaddr, segment->p_memsz, 0, LARGE_IMAGE_SLOT_BYTES - MIB))
        return refuse(reader, "take large arrays from malloc",
                      "this guest's code and static data exceed 2 GiB");
    bool writable = segment->p_flags & PF_W;
    if (!writable && guest->writable_begin)
        return refuse(reader, "link it without a linker script",
                      "this guest has read-only segments after its data");
    if (writable && !guest->writable_begin)
        guest->writable_begin = segment->p_vaddr;
    guest->data_end = segment->p_vaddr + segment->p_filesz;
    guest->bss_end = segment->p_vaddr + segment->p_memsz;
    return true;
}

static bool read_segments(struct reader *reader)
{
    struct guest *guest = reader->guest;
    size_t count = 0;
    const Elf64_Phdr *segments = elf64_getphdr(reader->elf);
    if (!segments || elf_getphdrnum(reader->elf, &count) != 0 || count > SEGMENTS_MAX)
        return damaged(reader);
    memcpy(guest->segments, segments, count * sizeof *segments);
    guest->segment_count = (uint32_t)count;
    uintptr_t fixed_end = 0;
    for (const Elf64_Phdr *segment = guest->segments; count-- > 0; segment++) {
        if (segment->p_type == PT_LOAD && !add_loaded_segment(reader, segment))
            return false;
        if (segment->p_type == PT_TLS)
            guest->thread_locals = *segment;
        if (segment->p_type == PT_GNU_EH_FRAME)
            guest->unwind_index = *segment;
        if (segment->p_type == PT_GNU_RELRO)
            fixed_end = (segment->p_vaddr + segment->p_memsz) & ~(PAGE_BYTES - 1);
    }
    guest->data_begin = MAX(fixed_end, guest->writable_begin);
    guest->data_end = MAX(guest->data_end, guest->data_begin);
    guest->bss_end = MAX(guest->bss_end, guest->data_end);
    guest->globals = round_up(guest->bss_end, PAGE_BYTES);
    guest->size = guest->globals + PAGE_BYTES;
    const Elf64_Phdr *locals = &guest->thread_locals;
    if (!guest->writable_begin || guest->size > LARGE_IMAGE_SLOT_BYTES ||
        locals->p_filesz > locals->p_memsz || locals->p_memsz > GIB || locals->p_align > MIB ||
        (locals->p_align & (locals->p_align - 1)) ||
        !lies_within(locals->p_vaddr, locals->p_filesz, 0, guest->bss_end))
        return damaged(reader);
    return true;
}

static bool check_version(struct reader *reader)
{
    const struct guest *guest = reader->guest;
    for (uint32_t i = 0; i < guest->segment_count; i++) {
        const Elf64_Phdr *segment = &guest->segments[i];
        if (segment->p_type != PT_LOAD ||
            !lies_within(guest->descriptor_offset, sizeof(struct guest_descriptor),
                         segment->p_vaddr, segment->p_vaddr + segment->p_filesz))
            continue;
        struct guest_descriptor descriptor;
        memcpy(&descriptor,
               reader->bytes + segment->p_offset + (guest->descriptor_offset - segment->p_vaddr),
               sizeof descriptor);
        return descriptor.version == GUEST_ABI_VERSION ||
               refuse(reader, REBUILD_REMEDY, "this guest was built by another version of a5des");
    }
    return damaged(reader);
}

static bool bind_unsupported(struct reader *reader, const char *name, struct fixup *fixup)
{
    GPtrArray *names = reader->guest->unsupported;
    guint index = 0;
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, &index)) {
        index = names->len;
        g_ptr_array_add(names, g_strdup(name));
    }
    if (index >= UNSUPPORTED_IMPORTS_MAX)
        return refuse(reader, "link its libraries statically, built with a5des cc",
                      "this guest imports more than %d functions that a5des does not have",
                      UNSUPPORTED_IMPORTS_MAX);
    fixup->value = import_unsupported(index);
    return true;
}

static bool bind(struct reader *reader, const Elf64_Sym *symbol, struct fixup *fixup)
{
    const char *name = symbol_name(reader, symbol);
    bool defined = symbol->st_shndx != SHN_UNDEF;
    if (defined && ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return refuse(reader, "build it without ifunc and target_clones",
                      "this guest chooses the code of %s by the real CPU", name);
    fixup->value = !defined || import_replaces_definition(name) ? import_function(name) : 0;
    if (fixup->value)
        return true;

    g_autofree char *helper_name = g_strconcat(GUEST_HELPER_PREFIX, name, NULL);
    const Elf64_Sym *definition = defined ? symbol : find_symbol(reader, helper_name);
    size_t offset = 0;
    if (definition && definition->st_shndx != SHN_UNDEF)
        *fixup = (struct fixup){fixup->offset, definition->st_value, true};
    else if (import_variable(name, &offset))
        *fixup = (struct fixup){fixup->offset, reader->guest->globals + offset, true};
    else if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK)
        fixup->value = 0;
    else if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
        return refuse(reader, "link its library statically, built with a5des cc",
                      "this guest uses the variable %s of a library that a5des does not have",
                      name);
    else
        return bind_unsupported(reader, name, fixup);
    return true;
}

static bool add_fixup(struct reader *reader, const Elf64_Rela *relocation)
{
    struct guest *guest = reader->guest;
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if (type == R_X86_64_NONE)
        return true;
    if (ELF64_R_SYM(relocation->r_info) >= reader->symbol_count)
        return damaged(reader);
    if (!lies_within(relocation->r_offset, sizeof(uintptr_t), guest->writable_begin,
                     guest->data_end))
        return refuse(reader, "compile all of it with a5des cc",
                      "this guest holds code that is not position-independent");
    const Elf64_Sym *symbol = &reader->symbols[ELF64_R_SYM(relocation->r_info)];
    struct fixup fixup = {.offset = relocation->r_offset};
    switch (type) {
    case R_X86_64_RELATIVE:
        fixup.adds_base = true;
        break;
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        if (!bind(reader, symbol, &fixup))
            return false;
        break;
    case R_X86_64_DTPMOD64: /* a process has one module */
    case R_X86_64_DTPOFF64:
        if (symbol->st_shndx == SHN_UNDEF && symbol->st_name)
            return refuse(reader, "link its library statically, built with a5des cc",
                          "this guest uses the thread-local %s of another library",
                          symbol_name(reader, symbol));
        fixup.value = type == R_X86_64_DTPMOD64 ? 1 : symbol->st_value;
        break;
    case R_X86_64_TPOFF64:
        return refuse(
            reader, "compile all of it with a5des cc, and without tls_model attributes",
            "this guest has thread-locals at fixed offsets, which only real threads have");
    case R_X86_64_IRELATIVE:
        return refuse(reader, "build it without ifunc and target_clones",
                      "this guest chooses some of its code by the real CPU");
    default:
        return refuse(reader, "compile all of it with a5des cc",
                      "this guest has a relocation of type %u, which a5des cannot load",
                      (unsigned)type);
    }
    fixup.value += (uintptr_t)relocation->r_addend;
    g_array_append_val(guest->fixups, fixup);
    return true;
}

static bool read_section(struct reader *reader, Elf_Scn *section)
{
    struct guest *guest = reader->guest;
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (!header)
        return damaged(reader);
    if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY) {
        *(header->sh_type == SHT_INIT_ARRAY ? &guest->constructors : &guest->destructors) =
            (struct function_list){header->sh_addr, header->sh_size / sizeof(uintptr_t)};
        return lies_within(header->sh_addr, header->sh_size, 0, guest->data_end) || damaged(reader);
    }
    if (header->sh_type == SHT_RELR)
        return refuse(reader, "link it without -z pack-relative-relocs",
                      "this guest has packed relocations");
    if (header->sh_type != SHT_RELA || !(header->sh_flags & SHF_ALLOC))
        return true;
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
        return damaged(reader);
    const Elf64_Rela *relocations = data->d_buf;
    for (size_t i = 0; i < data->d_size / sizeof *relocations; i++)
        if (!add_fixup(reader, &relocations[i]))
            return false;
    return true;
}

static char *hash_segments(const struct reader *reader)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    for (uint32_t i = 0; i < reader->guest->segment_count; i++) {
        const Elf64_Phdr *segment = &reader->guest->segments[i];
        /* The file's header says where the debug information ends. */
        size_t skipped = segment->p_offset == 0 ? MIN(sizeof(Elf64_Ehdr), segment->p_filesz) : 0;
        if (segment->p_type == PT_LOAD)
            g_checksum_update(hash, (const guchar *)reader->bytes + segment->p_offset + skipped,
                              (gssize)(segment->p_filesz - skipped));
    }
    return g_strdup(g_checksum_get_string(hash));
}

static bool read_guest(struct reader *reader, const char *path)
{
    if (!open_elf(reader, path) || !read_symbols(reader) || !read_segments(reader) ||
        !check_version(reader))
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));)
        if (!read_section(reader, section))
            return false;
    reader->guest->hash = hash_segments(reader);
    return true;
}

static bool is_unchanged(const struct guest *guest)
{
    const struct stat *then = &guest->identity;
    struct stat now;
    return stat(guest->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino && now.st_size == then->st_size;
}

static void discard(struct guest *guest)
{
    if (guest->descriptor >= 0)
        close(guest->descriptor);
    g_array_unref(guest->fixups);
    g_ptr_array_unref(guest->unsupported);
    g_free(guest->path);
    g_free(guest);
}

const struct guest *guest_open(const char *path, char **cause, const char **remedy)
{
    static GSList *opened;
    g_autofree char *absolute = realpath(path, NULL);
    for (const GSList *item = opened; item; item = item->next)
        if (g_strcmp0(guest_path(item->data), absolute) == 0 && is_unchanged(item->data))
            return item->data;

    struct guest *guest = g_new0(struct guest, 1);
    guest->path = g_steal_pointer(&absolute);
    guest->fixups = g_array_new(FALSE, FALSE, sizeof(struct fixup));
    guest->unsupported = g_ptr_array_new_with_free_func(g_free);
    struct reader reader = {.guest = guest};
    bool accepted = read_guest(&reader, path);
    elf_end(reader.elf);
    if (!accepted) {
        discard(guest);
        *cause = reader.cause;
        *remedy = reader.remedy;
        return NULL;
    }
    opened = g_slist_prepend(opened, guest);
    return guest;
}

const char *guest_path(const struct guest *guest)
{
    return guest->path;
}

const char *guest_hash(const struct guest *guest)
{
    return guest->hash;
}
