#include "cc/unseen.h"

#include "guest/instruction_abi.h"

#include <Zydis/Zydis.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAMED_MAX = 5, CALL_OPCODE = 0xE8 };

struct scan {
    Elf *elf;
    size_t names_section;
    GArray *symbols; /* those in code, by address */
    Elf64_Addr mark_function, library_code;
    GArray *found;
};

static const char *name_of(const struct scan *scan, const Elf64_Sym *symbol)
{
    const char *name = elf_strptr(scan->elf, scan->names_section, symbol->st_name);
    return name ? name : "";
}

static int compare_addresses(const void *first, const void *second)
{
    Elf64_Addr one = ((const Elf64_Sym *)first)->st_value;
    Elf64_Addr other = ((const Elf64_Sym *)second)->st_value;
    return (one > other) - (one < other);
}

static void read_symbols(struct scan *scan, Elf_Scn *table)
{
    const Elf_Data *data = elf_getdata(table, NULL);
    const Elf64_Sym *symbols = data ? data->d_buf : NULL;
    scan->names_section = elf64_getshdr(table)->sh_link;
    for (size_t i = 0; symbols && i < data->d_size / sizeof *symbols; i++) {
        const Elf64_Shdr *section = elf64_getshdr(elf_getscn(scan->elf, symbols[i].st_shndx));
        if (!section || !(section->sh_flags & SHF_EXECINSTR))
            continue;
        g_array_append_val(scan->symbols, symbols[i]);
        if (strcmp(name_of(scan, &symbols[i]), MARK_FUNCTION) == 0)
            scan->mark_function = symbols[i].st_value;
        if (strcmp(name_of(scan, &symbols[i]), "library_code") == 0) /* see runtime/start.c */
            scan->library_code = symbols[i].st_value;
    }
    g_array_sort(scan->symbols, compare_addresses);
}

static bool reads_machine(const ZydisDecodedInstruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_RDTSC || mnemonic == ZYDIS_MNEMONIC_RDTSCP ||
           mnemonic == ZYDIS_MNEMONIC_RDRAND || mnemonic == ZYDIS_MNEMONIC_RDSEED ||
           mnemonic == ZYDIS_MNEMONIC_CPUID || mnemonic == ZYDIS_MNEMONIC_SYSCALL;
}

static bool synchronises(const ZydisDecodedInstruction *instruction)
{
    enum { REGISTER_MODE = 3 };
    ZydisMnemonic mnemonic = instruction->mnemonic;
    bool has_memory = instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
                      instruction->raw.modrm.mod != REGISTER_MODE;
    return instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK || mnemonic == ZYDIS_MNEMONIC_MFENCE ||
           mnemonic == ZYDIS_MNEMONIC_PAUSE || (mnemonic == ZYDIS_MNEMONIC_XCHG && has_memory);
}

static bool is_mark(const struct scan *scan, const ZydisDecodedInstruction *instruction,
                    Elf64_Addr end)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_NOP)
        return instruction->raw.disp.value == MARK_MEANT_UNSEEN;
    return instruction->opcode == CALL_OPCODE &&
           end + instruction->raw.imm[0].value.u == scan->mark_function;
}

static void scan_function(struct scan *scan, const Elf64_Sym *symbol, const uint8_t *code,
                          size_t size)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction instruction;
    bool marked = false;
    for (size_t at = 0; at < size && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
                                         &decoder, NULL, code + at, size - at, &instruction));) {
        if (!marked && (reads_machine(&instruction) || synchronises(&instruction))) {
            g_autofree char *text =
                g_strconcat(instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK ? "lock " : "",
                            ZydisMnemonicGetString(instruction.mnemonic), NULL);
            struct unseen unseen = {g_intern_string(name_of(scan, symbol)), g_intern_string(text),
                                    symbol->st_value, reads_machine(&instruction)};
            g_array_append_val(scan->found, unseen);
            return;
        }
        at += instruction.length;
        marked = is_mark(scan, &instruction, symbol->st_value + at);
    }
}

/* The linker puts the C++ library's rarely run code ahead of the rest, and so the destructor of
 * gcc 13's unwinder. GoogleTest, as distributions build it, only counts references to matchers. */
static bool is_allowed_for(const char *name)
{
    static const char *const beginnings[] = {
        "_ZNSt",          "_ZNKSt",        "_ZSt",
        "_ZNSs",          "_ZNSb",         "_ZN9__gnu_cxx",
        "_GLOBAL__sub_I", "btree_destroy", "btree_release_tree_recursively"};
    for (size_t i = 0; i < G_N_ELEMENTS(beginnings); i++)
        if (g_str_has_prefix(name, beginnings[i]))
            return true;
    return strstr(name, ".cold") || strstr(name, "7testing");
}

static void scan_symbols(struct scan *scan)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)scan->symbols->data;
    for (guint i = 0; i + 1 < scan->symbols->len && symbols[i].st_value < scan->library_code; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        Elf_Scn *section = elf_getscn(scan->elf, symbol->st_shndx);
        const Elf_Data *data = elf_getdata(section, NULL);
        size_t offset = symbol->st_value - elf64_getshdr(section)->sh_addr;
        /* Assembly seldom gives its functions a size. */
        size_t size = symbol[1].st_value - symbol->st_value;
        if (data && data->d_buf && offset < data->d_size &&
            ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT && !is_allowed_for(name_of(scan, symbol)))
            scan_function(scan, symbol, (const uint8_t *)data->d_buf + offset,
                          MIN(size, data->d_size - offset));
    }
}

GArray *unseen_find(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(Elf64_Sym));
    elf_version(EV_CURRENT);
    struct scan scan = {.elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL),
                        .symbols = symbols,
                        .found = g_array_new(FALSE, FALSE, sizeof(struct unseen))};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(scan.elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (header && header->sh_type == SHT_SYMTAB)
            read_symbols(&scan, section);
    }
    scan_symbols(&scan);
    elf_end(scan.elf);
    if (descriptor >= 0)
        close(descriptor);
    return scan.found;
}

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

void unseen_warn(const char *path)
{
    g_autoptr(GArray) found = unseen_find(path);
    if (found->len == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < found->len && i < NAMED_MAX; i++) {
        const struct unseen *unseen = &g_array_index(found, struct unseen, i);
        g_autofree char *demangled = g_str_has_prefix(unseen->function, "_Z")
                                         ? __cxa_demangle(unseen->function, NULL, NULL, NULL)
                                         : NULL;
        g_string_append_printf(text, "    %s in %s\n", unseen->instruction,
                               demangled ? demangled : unseen->function);
    }
    if (found->len > NAMED_MAX)
        g_string_append_printf(text, "    and %u more functions\n", found->len - NAMED_MAX);
    (void)fprintf(
        stderr,
        "a5des: warning: these instructions will not be seen, which can make a verdict false:\n"
        "%s  compile their sources with a5des cc, and without -fno-sanitize=thread\n",
        text->str);
}
