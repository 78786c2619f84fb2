/* Reads a guest file, and refuses whatever the loader could not map faithfully. */
#include "guest/loader/elf.h"

#include "guest/abi.h"
#include "guest/loader/elf_reader.h"
#include "guest/loader/space.h"

#include <string.h>
#include <unistd.h>

bool reader_refuse(struct reader *reader, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reader->refusal->cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    reader->refusal->remedy = remedy;
    return false;
}

bool reader_damaged(struct reader *reader)
{
    return reader_refuse(reader, REBUILD_REMEDY, "this guest is damaged or cut short");
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t begin, uint64_t end)
{
    return offset >= begin && offset <= end && size <= end - offset;
}

enum { SCRIPT_HEAD_BYTES = 512 };

static bool refuse_script(struct reader *reader, const char *head)
{
    if (strstr(head, "temporary wrapper script for"))
        return reader_refuse(
            reader, "have libtool find the program: ./libtool --mode=execute a5des run PROGRAM",
            "this is not a guest: it is libtool's wrapper script for one");
    return reader_refuse(reader, "name the program that it starts, built with a5des cc",
                         "this is not a guest: it is a script");
}

static bool open_elf(struct reader *reader)
{
    struct guest *guest = reader->guest;
    reader->refusal->kind = REFUSAL_NOT_LINKED;
    if (fstat(guest->descriptor, &guest->identity) != 0 || !S_ISREG(guest->identity.st_mode))
        return reader_refuse(reader, BUILD_REMEDY, "this is not a guest: it is not a regular file");
    char head[SCRIPT_HEAD_BYTES] = "";
    ssize_t head_size = pread(guest->descriptor, head, sizeof head - 1, 0);
    if (g_str_has_prefix(head, "#!"))
        return refuse_script(reader, head);
    if (head_size < SELFMAG || memcmp(head, ELFMAG, SELFMAG) != 0)
        return reader_refuse(reader, BUILD_REMEDY,
                             "this is not a guest: it is not a linked program");
    elf_version(EV_CURRENT);
    reader->elf = elf_begin(guest->descriptor, ELF_C_READ_MMAP, NULL);
    if (!reader->elf || elf_kind(reader->elf) != ELF_K_ELF)
        return reader_damaged(reader);
    const Elf64_Ehdr *header = elf64_getehdr(reader->elf);
    if (!header || header->e_machine != ELF_MACHINE)
        return reader_refuse(reader, BUILD_REMEDY,
                             "this is not a guest: it is not for " MACHINE_NAME);
    if (header->e_type == ET_REL)
        return reader_refuse(reader, "link it with: a5des cc OBJECT... -o GUEST.so",
                             "this is not a guest: it is an object file");
    reader->bytes = elf_rawfile(reader->elf, &reader->size);
    if (!reader->bytes ||
        !lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 0, reader->size))
        return reader_damaged(reader);
    reader->refusal->kind = REFUSAL_UNFIT;
    return true;
}

static bool find_descriptor(struct reader *reader)
{
    const struct symbol *descriptor = elf_find_export(reader->guest, GUEST_DESCRIPTOR_SYMBOL, NULL);
    if (!descriptor) {
        reader->refusal->kind = REFUSAL_FOREIGN;
        return reader_refuse(reader, BUILD_REMEDY, "this is not a guest: a5des cc did not link it");
    }
    reader->guest->descriptor_offset = descriptor->offset;
    return true;
}

static bool add_loaded_segment(struct reader *reader, const Elf64_Phdr *segment)
{
    struct guest *guest = reader->guest;
    if (!lies_within(segment->p_offset, segment->p_filesz, 0, reader->size) ||
        segment->p_filesz > segment->p_memsz || segment->p_vaddr < guest->bss_end ||
        (segment->p_vaddr - segment->p_offset) % PAGE_BYTES != 0)
        return reader_damaged(reader);
    if (!lies_within(segment->p_vaddr, segment->p_memsz, 0, IMAGE_BYTES_MAX - MIB))
        return reader_refuse(reader, "take large arrays from malloc",
                             "this guest's code and static data exceed 2 GiB");
    if (segment->p_align > GIB || (segment->p_align & (segment->p_align - 1)))
        return reader_damaged(reader);
    guest->alignment = MAX(guest->alignment, segment->p_align);
    bool writable = segment->p_flags & PF_W;
    if (!writable && guest->writable_begin)
        return reader_refuse(reader, "link it without a linker script",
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
        return reader_damaged(reader);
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
        if (segment->p_type == PT_DYNAMIC)
            guest->dynamic = *segment;
        if (segment->p_type == PT_GNU_RELRO)
            fixed_end = (segment->p_vaddr + segment->p_memsz) & ~(PAGE_BYTES - 1);
    }
    guest->data_begin = MAX(fixed_end, guest->writable_begin);
    guest->data_end = MAX(guest->data_end, guest->data_begin);
    guest->bss_end = MAX(guest->bss_end, guest->data_end);
    guest->globals = round_up(guest->bss_end, PAGE_BYTES);
    guest->handle = guest->globals + PAGE_BYTES;
    guest->size = guest->handle + PAGE_BYTES;
    const Elf64_Phdr *locals = &guest->thread_locals;
    if (!guest->writable_begin || guest->size > IMAGE_BYTES_MAX ||
        locals->p_filesz > locals->p_memsz || locals->p_memsz > GIB || locals->p_align > MIB ||
        (locals->p_align & (locals->p_align - 1)) ||
        !lies_within(locals->p_vaddr, locals->p_filesz, 0, guest->bss_end))
        return reader_damaged(reader);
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
               reader_refuse(reader, REBUILD_REMEDY,
                             "this guest was built by another version of a5des");
    }
    return reader_damaged(reader);
}

static bool check_kind(struct reader *reader, const Elf64_Rela *relocation)
{
    switch (relocation_kind(relocation)) {
    case RELOCATION_TLS_FIXED:
        return reader_refuse(
            reader, "compile all of it with a5des cc, and without tls_model attributes",
            "this guest has thread-locals at fixed offsets, which only real threads have");
    case RELOCATION_CHOSEN_BY_CPU:
        return reader_refuse(reader, IFUNC_REMEDY,
                             "this guest chooses some of its code by the real CPU");
    case RELOCATION_UNKNOWN:
        return reader_refuse(reader, "compile all of it with a5des cc",
                             "this guest has a relocation of type %u, which a5des cannot load",
                             (unsigned)ELF64_R_TYPE(relocation->r_info));
    default:
        return true;
    }
}

static bool add_fixup(struct reader *reader, const Elf64_Rela *relocation)
{
    struct guest *guest = reader->guest;
    struct fixup fixup = {relocation->r_offset, (uintptr_t)relocation->r_addend,
                          (uint32_t)ELF64_R_SYM(relocation->r_info), relocation_kind(relocation)};
    if (fixup.kind == RELOCATION_NONE)
        return true;
    if (fixup.symbol >= guest->symbols->len)
        return reader_damaged(reader);
    if (!lies_within(fixup.offset, sizeof(uintptr_t), guest->writable_begin, guest->data_end))
        return reader_refuse(reader, "compile all of it with a5des cc",
                             "this guest holds code that is not position-independent");
    g_array_append_val(guest->fixups, fixup);
    return check_kind(reader, relocation);
}

static bool read_dynamic(struct reader *reader, const Elf_Data *data, size_t names_section)
{
    struct guest *guest = reader->guest;
    const Elf64_Dyn *entries = data->d_buf;
    for (size_t i = 0; i < data->d_size / sizeof *entries && entries[i].d_tag != DT_NULL; i++) {
        Elf64_Xword value = entries[i].d_un.d_val;
        if (entries[i].d_tag == DT_NEEDED)
            g_ptr_array_add(guest->needed, (void *)reader_text(reader, names_section, value));
        else if (entries[i].d_tag == DT_SONAME)
            guest->soname = reader_text(reader, names_section, value);
        else if (entries[i].d_tag == DT_RPATH)
            guest->rpath = reader_text(reader, names_section, value);
        else if (entries[i].d_tag == DT_RUNPATH)
            guest->runpath = reader_text(reader, names_section, value);
        else if (entries[i].d_tag == DT_FLAGS_1)
            guest->never_unloads = value & DF_1_NODELETE;
    }
    return true;
}

static bool read_section(struct reader *reader, Elf_Scn *section)
{
    struct guest *guest = reader->guest;
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (!header)
        return reader_damaged(reader);
    if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY) {
        *(header->sh_type == SHT_INIT_ARRAY ? &guest->constructors : &guest->destructors) =
            (struct function_list){header->sh_addr, header->sh_size / sizeof(uintptr_t)};
        return lies_within(header->sh_addr, header->sh_size, 0, guest->data_end) ||
               reader_damaged(reader);
    }
    if (header->sh_type == SHT_RELR)
        return reader_refuse(reader, "link it without -z pack-relative-relocs",
                             "this guest has packed relocations");
    if ((header->sh_type != SHT_RELA && header->sh_type != SHT_DYNAMIC) ||
        !(header->sh_flags & SHF_ALLOC))
        return true;
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || (data->d_size && !data->d_buf))
        return reader_damaged(reader);
    if (header->sh_type == SHT_DYNAMIC)
        return read_dynamic(reader, data, header->sh_link);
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

static bool read_guest(struct reader *reader)
{
    if (!open_elf(reader) || !reader_read_symbols(reader) || !find_descriptor(reader) ||
        !read_segments(reader) || !check_version(reader) || !reader_sort_symbols(reader))
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));)
        if (!read_section(reader, section))
            return false;
    reader->guest->hash = hash_segments(reader);
    return true;
}

static void discard(struct guest *guest)
{
    close(guest->descriptor);
    g_string_chunk_free(guest->texts);
    g_array_unref(guest->symbols);
    g_array_unref(guest->fixups);
    g_hash_table_unref(guest->exports);
    g_ptr_array_unref(guest->needed);
    g_free(guest->path);
    g_free(guest);
}

struct guest *elf_read(int descriptor, const char *path, struct refusal *refusal)
{
    struct guest *guest = g_new(struct guest, 1);
    *guest = (struct guest){.path = g_strdup(path),
                            .descriptor = descriptor,
                            .alignment = PAGE_BYTES,
                            .texts = g_string_chunk_new(PAGE_BYTES),
                            .symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol)),
                            .fixups = g_array_new(FALSE, FALSE, sizeof(struct fixup)),
                            .exports = g_hash_table_new(g_str_hash, g_str_equal),
                            .needed = g_ptr_array_new()};
    struct reader reader = {.guest = guest, .refusal = refusal};
    bool accepted = read_guest(&reader);
    elf_end(reader.elf);
    if (accepted)
        return guest;
    discard(guest);
    return NULL;
}
