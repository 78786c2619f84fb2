#include "engine/schedule/gate.h"

#include "engine/base/space.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/stack.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STUBS_IN_PAGE = PAGE_BYTES / STUB_BYTES };

/* The stubs never change: each jumps through its own word in the table that follows them. */
struct gate_area {
    uint8_t stubs[ENGINE_GATES_MAX][STUB_BYTES];
    engine_function entries[ENGINE_GATES_MAX];
};

static struct gate_area *area;
static bool page_written[ENGINE_GATES_MAX / STUBS_IN_PAGE];

static void write_page(uint32_t page)
{
    uint32_t first = page * STUBS_IN_PAGE;
    for (uint32_t slot = first; slot < first + STUBS_IN_PAGE; slot++)
        arch_write_stub(area->stubs[slot], slot, &area->entries[slot]);
    if (mprotect(area->stubs[first], PAGE_BYTES, PROT_READ | PROT_EXEC))
        arena_exhausted();
    page_written[page] = true;
}

uintptr_t engine_gate(uint32_t slot, engine_function target, enum gate_kind kind)
{
    static const engine_function entries[] = {
        [GATE_VOID] = gate_void,       [GATE_VALUE] = gate_value,
        [GATE_PAIR] = gate_pair,       [GATE_VARIADIC] = gate_variadic,
        [GATE_READ_1] = gate_read_1,   [GATE_READ_2] = gate_read_2,
        [GATE_READ_4] = gate_read_4,   [GATE_READ_8] = gate_read_8,
        [GATE_READ_16] = gate_read_16, [GATE_WRITE_1] = gate_write_1,
        [GATE_WRITE_2] = gate_write_2, [GATE_WRITE_4] = gate_write_4,
        [GATE_WRITE_8] = gate_write_8, [GATE_WRITE_16] = gate_write_16,
    };
    assert(slot < ENGINE_GATES_MAX);
    if (!area)
        area = space_map(GATES_BEGIN, sizeof *area);
    if (!page_written[slot / STUBS_IN_PAGE])
        write_page(slot / STUBS_IN_PAGE);
    gate_targets[slot] = target;
    area->entries[slot] = kind == GATE_IN_PLACE ? target : entries[kind];
    return (uintptr_t)area->stubs[slot];
}

uint32_t engine_gate_slot(void)
{
    return gate_crossing->slot;
}

uintptr_t engine_caller(void)
{
    return *(const uintptr_t *)gate_crossing->guest_sp;
}

/* The kernel reads the mask before it looks at `how`, and says so if it cannot. */
static bool is_readable(uintptr_t address)
{
    enum { NO_SUCH_HOW = -1 };
    return syscall(SYS_rt_sigprocmask, NO_SUCH_HOW, address, NULL, sizeof(uint64_t)) == -1 &&
           errno != EFAULT;
}

/* A fiber's stack may be any of the guest's memory, and its first frame may point anywhere. */
static bool is_fiber_frame(const struct thread *thread, uintptr_t frame, uintptr_t *readable_page)
{
    uintptr_t sp = thread->crossing.guest_sp;
    if ((sp >= thread->stack->begin && sp < thread->stack->end) || !is_guest_address(frame) ||
        frame % (2 * sizeof frame) != 0)
        return false;
    if (frame / PAGE_BYTES != *readable_page && !is_readable(frame))
        return false;
    *readable_page = frame / PAGE_BYTES;
    return true;
}

/* Follows the frame pointers. `frames` may be NULL. */
static uint32_t walk_frames(const struct thread *thread, uintptr_t pc, uintptr_t frame,
                            uintptr_t *pcs, uintptr_t *frames, uint32_t max)
{
    uintptr_t lowest = thread->stack->begin, highest = thread->stack->end - 2 * sizeof frame;
    uintptr_t readable_page = thread->crossing.guest_sp / PAGE_BYTES;
    for (uint32_t count = 0;;) {
        if (is_guest_code(pc)) {
            if (frames)
                frames[count] = frame;
            pcs[count++] = pc;
        }
        const uintptr_t *link = (const uintptr_t *)frame;
        bool on_own_stack = frame >= lowest && frame <= highest && frame % sizeof frame == 0;
        if (count == max || (!on_own_stack && !is_fiber_frame(thread, frame, &readable_page)) ||
            !is_guest_code(link[1]))
            return count;
        if (on_own_stack)
            lowest = frame + 2 * sizeof frame;
        frame = link[0];
        pc = link[1];
    }
}

void gate_backtrace_from(const struct thread *thread, uintptr_t pc, uintptr_t frame,
                         struct backtrace *stack)
{
    stack->count = 0;
    stack->sp = 0;
    if (thread->stack)
        stack->count =
            walk_frames(thread, pc, frame, stack->pc, stack->frame, BACKTRACE_FRAMES_MAX);
}

uint32_t gate_return_addresses(const struct thread *thread, uintptr_t *pcs, uint32_t max)
{
    const struct crossing *crossing = &thread->crossing;
    return walk_frames(thread, *(const uintptr_t *)crossing->guest_sp,
                       crossing->preserved[FRAME_POINTER_REGISTER], pcs, NULL, max);
}

void gate_backtrace(const struct thread *thread, struct backtrace *stack)
{
    const struct crossing *crossing = &thread->crossing;
    uintptr_t pc = thread->stack ? *(const uintptr_t *)crossing->guest_sp : 0;
    gate_backtrace_from(thread, pc, crossing->preserved[FRAME_POINTER_REGISTER], stack);
    if (is_guest_code(pc))
        stack->sp = crossing->guest_sp + sizeof pc;
}

void engine_backtrace(struct backtrace *stack)
{
    gate_backtrace(machine.current, stack);
}
