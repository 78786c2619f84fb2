#include "engine/memory/findings.h"

#include "engine/base/hash.h"
#include "engine/base/table.h"
#include "engine/memory/call_stacks.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/verdict.h"

enum { RACES_LISTED_MAX = 4096, SUPPRESSOR_STACK_BYTES = 8 << 20 };
enum answer { NOT_ASKED, SUPPRESSED, NOT_SUPPRESSED };

static struct findings {
    struct table answers, listed;
    VECTOR(struct race) races;
} findings;

/* The question that is being put to the suppressor. */
static struct {
    struct finding finding;
    bool suppressed;
    void *asker;
} question;

void findings_reset(void)
{
    findings = (struct findings){0};
}

void findings_fill_result(struct run_result *result)
{
    result->races = findings.races.items;
    result->race_count = findings.races.count;
}

static void answer_question(void)
{
    const struct suppressor *suppressor = machine.spec->suppressor;
    void *abandoned;
    question.suppressed =
        suppressor->suppresses(suppressor->self, engine_result_so_far(), &question.finding);
    context_switch(&abandoned, question.asker);
}

/* Reading debugging information takes more stack than a simulated thread has for the engine. */
static bool ask_suppressor(struct finding finding)
{
    static char *stack;
    if (!stack)
        stack = lasting_allocate(SUPPRESSOR_STACK_BYTES);
    /* While the suppressor works, a crash is not the guest's. */
    struct thread *current = machine.current;
    machine.current = NULL;
    question.finding = finding;
    context_switch(&question.asker,
                   context_create(stack + SUPPRESSOR_STACK_BYTES, answer_question));
    machine.current = current;
    return question.suppressed;
}

bool finding_is_suppressed(enum verdict verdict, uintptr_t address, size_t size, uint32_t earlier,
                           uint32_t earlier_stack)
{
    if (!machine.spec->suppressor)
        return false;
    uint32_t stack = call_stack_number(machine.current);
    uint64_t key = hash_mix(hash_mix(verdict, address), (uint64_t)stack << 32 | earlier_stack);
    uint32_t *answer = table_at(&findings.answers, key);
    if (*answer == NOT_ASKED) {
        struct finding finding = {
            verdict, address, size, {call_stack_get(machine.current->step.thread, stack)}};
        if (earlier != NO_THREAD)
            finding.stacks[1] = call_stack_get(earlier, earlier_stack);
        *answer = ask_suppressor(finding) ? SUPPRESSED : NOT_SUPPRESSED;
    }
    return *answer == SUPPRESSED;
}

bool engine_misuse_is_suppressed(const void *object)
{
    return finding_is_suppressed(VERDICT_MISUSE, (uintptr_t)object, 0, NO_THREAD, 0);
}

void findings_list_race(const struct evidence *earlier, uint32_t earlier_stack)
{
    const struct thread *thread = machine.current;
    uint64_t stacks = (uint64_t)call_stack_number(thread) << 32 | earlier_stack;
    uint32_t *listed = table_at(&findings.listed, hash_mix(0, stacks));
    if (*listed || findings.races.count == RACES_LISTED_MAX)
        return;
    *listed = 1;
    struct evidence later = verdict_evidence(thread, step_kind_name(thread->step.kind));
    later.address = thread->step.address;
    later.size = thread->step.size;
    /* Those frames will be gone when the report is made. */
    later.stack.sp = 0;
    *VECTOR_PUSH(findings.races) = (struct race){{later, *earlier}};
}
