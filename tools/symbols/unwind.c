/* The C++ library keeps no frame pointers, so a backtrace that begins in it loses its caller. The
 * call-frame information finds the caller again, as long as the stack is as it was. */
#include "symbols/image.h"
#include "symbols/symbols.h"

#include <dwarf.h>
#include <stdlib.h>

struct registers {
    uintptr_t pc, frame, stack;
};

static bool read_word(const struct thread_info *thread, uintptr_t address, uintptr_t *word)
{
    if (address < thread->stack_begin || address > thread->stack_end - sizeof *word ||
        address % sizeof *word != 0)
        return false;
    *word = *(const uintptr_t *)address;
    return true;
}

static bool leave_by_frame_pointer(const struct thread_info *thread, struct registers *at)
{
    uintptr_t frame = at->frame;
    bool ascends = frame >= at->stack;
    at->stack = frame + FRAME_TO_CALLER_BYTES;
    return ascends && read_word(thread, frame + sizeof frame, &at->pc) &&
           read_word(thread, frame, &at->frame);
}

static bool apply_rules(const struct thread_info *thread, Dwarf_Frame *rules, struct registers *at)
{
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_frame_cfa(rules, &operations, &count) != 0 || count != 1 ||
        operations->atom != DW_OP_bregx ||
        (operations->number != FRAME_REGISTER && operations->number != STACK_REGISTER))
        return false;
    at->stack =
        (operations->number == FRAME_REGISTER ? at->frame : at->stack) + operations->number2;
    Dwarf_Op room[3];
    if (dwarf_frame_register(rules, FRAME_REGISTER, room, &operations, &count) != 0)
        return false;
    /* With no operations, the function has left the frame pointer alone. */
    if (count != 0 && (count != 2 || operations[1].atom != DW_OP_plus_uconst ||
                       !read_word(thread, at->stack + operations[1].number, &at->frame)))
        return false;
    return read_word(thread, at->stack - sizeof at->pc, &at->pc);
}

static bool leave_by_rules(const struct thread_info *thread, const struct image *image,
                           uintptr_t offset, struct registers *at)
{
    Dwarf_Frame *rules = NULL;
    bool left = image->frame_rules &&
                dwarf_cfi_addrframe(image->frame_rules, offset, &rules) == 0 &&
                apply_rules(thread, rules, at);
    free(rules);
    return left;
}

/* Whether the call that made the backtrace has yet to return. */
static bool is_current(const struct run_result *run, uint32_t thread, const struct backtrace *stack)
{
    uintptr_t returns_to = 0;
    return stack->sp && stack->count > 0 && thread < run->thread_count &&
           read_word(&run->threads[thread], stack->sp - sizeof returns_to, &returns_to) &&
           returns_to == stack->pc[0];
}

bool unwind_further(const struct run_result *run, uint32_t thread, const struct backtrace *stack,
                    struct backtrace *part)
{
    if (part->count < BACKTRACE_FRAMES_MAX || !is_current(run, thread, stack))
        return false;
    struct registers at = {.frame = part->frame[part->count - 1]};
    for (part->count = 0;
         part->count < BACKTRACE_FRAMES_MAX && leave_by_frame_pointer(&run->threads[thread], &at);
         part->count++) {
        part->pc[part->count] = at.pc;
        part->frame[part->count] = at.frame;
    }
    return part->count > 0;
}

struct backtrace symbols_unwind(const struct run_result *run, uint32_t thread,
                                const struct backtrace *stack)
{
    struct backtrace given = *stack;
    given.sp = 0;
    if (!is_current(run, thread, stack))
        return given;
    const struct thread_info *info = &run->threads[thread];
    struct registers at = {stack->pc[0], stack->frame[0], stack->sp};
    struct backtrace found = {0};
    for (bool more = true; more && found.count < BACKTRACE_FRAMES_MAX; found.count++) {
        uintptr_t offset = 0;
        struct image *image = image_of_process(run, info->process, at.pc - 1, &offset);
        if (!image)
            break;
        /* Code with source lines was built by `a5des cc`, which keeps frame pointers. */
        bool has_frame = image_has_source(image, offset);
        if (has_frame && found.count == 0)
            return given;
        found.pc[found.count] = at.pc;
        found.frame[found.count] = has_frame ? at.frame : 0;
        more = has_frame ? leave_by_frame_pointer(info, &at)
                         : leave_by_rules(info, image, offset, &at);
    }
    return found.count > 1 ? found : given;
}
