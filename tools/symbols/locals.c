/* Variables on a thread's stack, found through the frame pointers of its backtrace. */
#include "symbols/image.h"
#include "symbols/symbols.h"

#include <dwarf.h>

enum { BLOCK_DEPTH_MAX = 32 };

struct frame_search {
    uintptr_t offset; /* of the code */
    uintptr_t pointer, base;
    uintptr_t address;
    struct variable *found;
};

static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name, uintptr_t offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    return dwarf_attr(die, name, &attribute) &&
                   dwarf_getlocation_addr(&attribute, offset, &operations, &count, 1) == 1 &&
                   count == 1
               ? operations
               : NULL;
}

static bool holds_address(Dwarf_Die *die, const struct frame_search *search)
{
    const Dwarf_Op *location = only_operation(die, DW_AT_location, search->offset);
    if (!location ||
        (location->atom != DW_OP_fbreg && location->atom != DW_OP_breg0 + FRAME_REGISTER))
        return false;
    uintptr_t start =
        (location->atom == DW_OP_fbreg ? search->base : search->pointer) + location->number;
    return image_read_variable(die, start, search->found) &&
           search->address - start < search->found->size;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by BLOCK_DEPTH_MAX. */
static bool search_block(Dwarf_Die *block, const struct frame_search *search, int depth)
{
    Dwarf_Die die;
    if (depth > BLOCK_DEPTH_MAX || dwarf_child(block, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
            holds_address(&die, search))
            return true;
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&die, search->offset) == 1 && search_block(&die, search, depth + 1))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static bool search_function(struct image *image, struct frame_search *search)
{
    uint32_t index = image_scope_at(image, search->offset);
    if (index == NO_SCOPE)
        return false;
    while (image_scope(image, index)->caller != NO_SCOPE)
        index = image_scope(image, index)->caller;
    Dwarf_Die *function = &image_scope(image, index)->die;
    const Dwarf_Op *base = only_operation(function, DW_AT_frame_base, search->offset);
    if (!base || (base->atom != DW_OP_call_frame_cfa && base->atom != DW_OP_reg0 + FRAME_REGISTER))
        return false;
    search->base =
        search->pointer + (base->atom == DW_OP_call_frame_cfa ? FRAME_TO_CALLER_BYTES : 0);
    return search_block(function, search, 0);
}

bool image_find_local(const struct run_result *run, uint32_t thread, uintptr_t address,
                      struct variable *found)
{
    struct backtrace stack = symbols_unwind(run, thread, &run->threads[thread].stack);
    /* Frames lie in order, so the variable belongs to the first that reaches above it. */
    for (uint32_t i = 0; i < stack.count; i++) {
        struct frame_search search = {
            .pointer = stack.frame[i], .address = address, .found = found};
        if (search.pointer <= address)
            continue;
        struct image *image =
            image_of_process(run, run->threads[thread].process, stack.pc[i] - 1, &search.offset);
        return image && search_function(image, &search);
    }
    return false;
}
