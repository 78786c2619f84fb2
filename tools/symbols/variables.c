/* Data addresses to the names that the source gives them, and values to text. */
#include "symbols/symbols.h"

#include "guest/loader/space.h"
#include "guest/os/heap.h"
#include "symbols/image.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

enum { PATH_DEPTH_MAX = 32, DIMENSIONS_MAX = 8 };

/* An access, followed down from a variable to the smallest part that holds all of it. */
struct descent {
    GString *path;
    bool typed;
    Dwarf_Die type;
    size_t offset; /* within `type` */
    size_t size;
    bool to_start; /* stops at the largest part that begins at the address */
};

static bool is_there(const struct descent *descent)
{
    return descent->to_start && descent->offset == 0;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static size_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool read_number(Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}

/* Such members, as in std::atomic or pthread_mutex_t, mean nothing to the user, unless they
 * are needed to tell parts apart. */
static bool is_reserved(const char *name)
{
    return name[0] == '_' && (name[1] == '_' || g_ascii_isupper(name[1]));
}

static bool enter_member(struct descent *descent)
{
    Dwarf_Die member;
    if (dwarf_child(&descent->type, &member) != 0)
        return false;
    do {
        int tag = dwarf_tag(&member);
        Dwarf_Die type;
        Dwarf_Word start = 0;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&member, DW_AT_declaration) || dwarf_hasattr(&member, DW_AT_bit_size) ||
            !type_of(&member, &type))
            continue;
        read_number(&member, DW_AT_data_member_location, &start);
        size_t size = size_of(&type);
        bool flexible = size == 0 && dwarf_tag(&type) == DW_TAG_array_type;
        if (descent->offset < start ||
            (!flexible && descent->offset - start + MAX(descent->size, 1) > size))
            continue;
        const char *name = dwarf_diename(&member);
        /* glibc pads its opaque types, such as sem_t, to their size with this array. */
        if (g_strcmp0(name, "__size") == 0 && dwarf_tag(&type) == DW_TAG_array_type)
            return false;
        bool is_all = descent->size == 0 || size == size_of(&descent->type);
        if (name && !(is_reserved(name) && is_all))
            g_string_append_printf(descent->path, ".%s", name);
        descent->type = type;
        descent->offset -= start;
        return true;
    } while (dwarf_siblingof(&member, &member) == 0);
    return false;
}

static size_t dimension_length(Dwarf_Die *dimension)
{
    Dwarf_Word value = 0;
    if (read_number(dimension, DW_AT_count, &value))
        return value;
    return read_number(dimension, DW_AT_upper_bound, &value) ? value + 1 : 0;
}

static bool enter_index(struct descent *descent, size_t stride)
{
    if (stride == 0 || descent->offset % stride + descent->size > stride)
        return false;
    g_string_append_printf(descent->path, "[%zu]", descent->offset / stride);
    descent->offset %= stride;
    return true;
}

static bool enter_element(struct descent *descent)
{
    Dwarf_Die element;
    Dwarf_Die dimension;
    if (!type_of(&descent->type, &element) || dwarf_child(&descent->type, &dimension) != 0)
        return false;
    size_t lengths[DIMENSIONS_MAX];
    size_t count = 0;
    do
        lengths[count++] = dimension_length(&dimension);
    while (count < DIMENSIONS_MAX && dwarf_siblingof(&dimension, &dimension) == 0);

    for (size_t i = 0; i < count; i++) {
        size_t stride = size_of(&element);
        for (size_t j = i + 1; j < count; j++)
            stride *= lengths[j];
        if (!enter_index(descent, stride))
            return false;
    }
    descent->type = element;
    return true;
}

static void descend(struct descent *descent)
{
    descent->typed = dwarf_peel_type(&descent->type, &descent->type) == 0;
    for (int depth = 0; descent->typed && depth < PATH_DEPTH_MAX && !is_there(descent); depth++) {
        int tag = dwarf_tag(&descent->type);
        bool is_record =
            tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
        if (!(is_record ? enter_member(descent)
                        : tag == DW_TAG_array_type && enter_element(descent)))
            break;
    }
}

static void enter_variable(const struct variable *variable, uintptr_t place,
                           struct descent *descent)
{
    g_string_assign(descent->path, variable->name);
    descent->type = variable->type;
    descent->offset = place - variable->start;
    descend(descent);
}

static bool find_global(const struct run_result *run, uintptr_t address, struct descent *descent)
{
    struct image *image = NULL;
    uintptr_t offset = 0;
    for (uint32_t process = 0; !image && process < run->process_count; process++)
        image = image_of_process(run, process, address, &offset);
    if (!image)
        return false;
    for (guint i = 0; i < image->globals->len; i++) {
        const struct variable *global = &g_array_index(image->globals, struct variable, i);
        if (offset - global->start < global->size) {
            enter_variable(global, offset, descent);
            return true;
        }
    }
    const struct elf_symbol *symbol = image_symbol_at(image, offset);
    g_string_assign(descent->path, symbol ? image_symbol_name(symbol) : "image");
    descent->offset = symbol ? offset - symbol->offset : offset;
    return true;
}

/* Gives whether the access is then at the very start of a part. */
static bool descend_block(const struct memory_name *block, uintptr_t address,
                          struct descent *descent)
{
    g_string_assign(descent->path, block->name);
    descent->offset = address - block->address;
    size_t size = size_of(&descent->type);
    if (!is_there(descent) && (block->size <= size || enter_index(descent, size)))
        descend(descent);
    return descent->offset == 0;
}

static void find_in_block(const struct run_result *run, const struct memory_name *block,
                          uintptr_t address, struct descent *descent)
{
    g_string_assign(descent->path, block->name);
    descent->offset = address - block->address;
    const char *tried = NULL;
    for (uint32_t i = 0; block->type && i < run->module_count; i++) {
        const char *path = run->modules[i].path;
        if (g_strcmp0(path, tried) == 0)
            continue;
        tried = path;
        for (uint32_t nth = 0; image_find_type(image_open(path), block->type, nth, &descent->type);
             nth++)
            if (descend_block(block, address, descent))
                return;
    }
}

/* The smallest named block wins, so that a guest can name the parts of an arena. */
static bool find_named(const struct run_result *run, uintptr_t address, struct descent *descent)
{
    const struct memory_name *best = NULL;
    for (uint32_t i = 0; i < run->memory_name_count; i++) {
        const struct memory_name *block = &run->memory_names[i];
        if (address - block->address < block->size && (!best || block->size <= best->size))
            best = block;
    }
    if (best)
        find_in_block(run, best, address, descent);
    return best != NULL;
}

/* Stacks are used again, so failing a live frame the youngest thread is the likeliest owner. */
static bool find_stack(const struct run_result *run, uintptr_t address, struct descent *descent)
{
    const struct thread_info *owner = NULL;
    for (const struct thread_info *thread = run->threads; thread < run->threads + run->thread_count;
         thread++) {
        if (address < thread->stack_begin || address >= thread->stack_end)
            continue;
        struct variable local;
        if (image_find_local(run, (uint32_t)(thread - run->threads), address, &local)) {
            enter_variable(&local, address, descent);
            return true;
        }
        owner = owner && owner->stack.count ? owner : thread;
    }
    if (owner)
        g_string_printf(descent->path, "%s's stack-0x%" PRIxPTR, owner->name,
                        owner->stack_end - address);
    return owner != NULL;
}

/* One line may allocate many blocks, so the name also says which of the run's blocks it is. */
static bool find_allocated(const struct run_result *run, uintptr_t address, struct descent *descent)
{
    struct block_origin block;
    if (!heap_find_origin(address, &block))
        return false;
    struct source_frame site = symbols_at_stack(run, block.thread, &block.stack);
    if (site.line)
        g_string_printf(descent->path, "heap#%u(%s:%u)", block.number, site.file, site.line);
    else
        g_string_printf(descent->path, "heap#%u(%s)", block.number, site.function);
    descent->offset = address - block.begin;
    return true;
}

static bool locate(const struct run_result *run, uintptr_t address, struct descent *descent)
{
    g_assert(!run->lacks_memory);
    if (!find_named(run, address, descent) && !find_global(run, address, descent) &&
        !find_stack(run, address, descent) && !find_allocated(run, address, descent))
        return false;
    if (descent->offset > 0)
        g_string_append_printf(descent->path, "+0x%zx", descent->offset);
    return true;
}

static bool in_guest_space(uint64_t address)
{
    return address >= ENGINE_GUEST_SPACE_BEGIN && address < ENGINE_GUEST_SPACE_END;
}

char *symbols_variable_new(const struct run_result *run, uintptr_t address, size_t size)
{
    struct descent descent = {.path = g_string_new(NULL),
                              .size = size == WHOLE_OBJECT ? 0 : size,
                              .to_start = size == WHOLE_OBJECT};
    if (locate(run, address, &descent))
        return g_string_free(descent.path, FALSE);
    g_string_free(descent.path, TRUE);
    if (in_guest_space(address) && address >= SPACE_HEAP)
        return g_strdup_printf("heap 0x%" PRIxPTR, address - SPACE_HEAP);
    return g_strdup_printf("address 0x%" PRIxPTR, address);
}

const char *symbols_variable(const struct run_result *run, uintptr_t address, size_t size)
{
    return intern_and_free(symbols_variable_new(run, address, size));
}

bool symbols_is_global(const struct run_result *run, uintptr_t address)
{
    g_autoptr(GString) path = g_string_new(NULL);
    struct descent descent = {.path = path};
    return find_global(run, address, &descent) && descent.typed;
}

static int64_t sign_extended(uint64_t value, size_t size)
{
    uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    return (int64_t)((value ^ sign) - sign);
}

static const char *enumerator_name(Dwarf_Die *type, uint64_t value, size_t size)
{
    Dwarf_Die item;
    if (dwarf_child(type, &item) != 0)
        return NULL;
    do {
        Dwarf_Word constant = 0;
        if (read_number(&item, DW_AT_const_value, &constant) &&
            (constant == value || (int64_t)constant == sign_extended(value, size)))
            return dwarf_diename(&item);
    } while (dwarf_siblingof(&item, &item) == 0);
    return NULL;
}

static char *typed_value(Dwarf_Die *type, uint64_t value, size_t size)
{
    if (dwarf_tag(type) == DW_TAG_enumeration_type)
        return g_strdup(enumerator_name(type, value, size));
    if (dwarf_tag(type) == DW_TAG_pointer_type && value == 0)
        return g_strdup("NULL");
    Dwarf_Word encoding = 0;
    read_number(type, DW_AT_encoding, &encoding);
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {value};
    switch (encoding) {
    case DW_ATE_boolean:
        return g_strdup(value ? "true" : "false");
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return g_strdup_printf("%" PRId64, sign_extended(value, size));
    case DW_ATE_float:
        return g_strdup_printf("%g", size == sizeof(float) ? number.narrow : number.wide);
    default:
        return NULL;
    }
}

char *symbols_value_new(const struct run_result *run, uintptr_t address, size_t size,
                        uint64_t value)
{
    if (size == 0 || size > sizeof value)
        return NULL;
    if (size < sizeof value)
        value &= (UINT64_C(1) << (size * 8)) - 1;
    g_autoptr(GString) path = g_string_new(NULL);
    struct descent descent = {.path = path, .size = size};
    char *text = NULL;
    if (locate(run, address, &descent) && descent.typed && size_of(&descent.type) == size)
        text = typed_value(&descent.type, value, size);
    if (text)
        return text;
    if (in_guest_space(value)) {
        g_autofree char *target = symbols_variable_new(run, value, WHOLE_OBJECT);
        return g_strconcat("&", target, NULL);
    }
    /* Large values are mostly flags and tokens, which read best in hexadecimal. */
    return g_strdup_printf(value < (1U << 30) ? "%" PRIu64 : "0x%" PRIx64, value);
}
