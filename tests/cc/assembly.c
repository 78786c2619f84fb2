/* Inline assembly, intrinsics and code under no_sanitize. It runs the correct cases, or the one
 * after "only", or the other case that its argument names. */
#include "../guest/programs/cases.h"

#include <cpuid.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <x86intrin.h>

#define BARRIER() __asm__ volatile("" : : : "memory")
#define UNHOOKED __attribute__((no_sanitize("thread"), noinline))

/* Fresh for each case, since a word that was once exchanged stays a lock. */
static _Alignas(16) uint64_t words[128];
static uint64_t *word = words;
static int data, saw[2];

static uint64_t load(const uint64_t *address)
{
    uint64_t value;
    __asm__ volatile("movq %1, %0" : "=r"(value) : "m"(*address) : "memory");
    return value;
}

static void store(uint64_t *address, uint64_t value)
{
    __asm__ volatile("movq %1, %0" : "=m"(*address) : "r"(value) : "memory");
}

static uint64_t exchange(uint64_t *address, uint64_t value)
{
    __asm__ volatile("xchgq %0, %1" : "+r"(value), "+m"(*address) : : "memory");
    return value;
}

static void (*role)(int number);

static void *play(void *unused)
{
    role(1);
    return unused;
}

static void run_pair(void (*function)(int number))
{
    pthread_t other;
    role = function;
    word += 2;
    data = 0;
    pthread_create(&other, NULL, play, NULL);
    function(0);
    pthread_join(other, NULL);
}

/* Each takes word[0] from 0 to something else. */
#define CHANGES(X)                                                                                 \
    X(move, "movl $1, %0")                                                                         \
    X(move_high_byte, "lea %0, %%rdx; mov $256, %%eax; movb %%ah, (%%rdx)")                        \
    X(move_vector, "pcmpeqb %%xmm0, %%xmm0; movdqa %%xmm0, %0")                                    \
    X(unlocked_or, "orb $4, %0")                                                                   \
    X(increment, "lock incl %0")                                                                   \
    X(decrement, "lock; decw %0")                                                                  \
    X(prefix_on_its_line, "lock\n\tnotq %0")                                                       \
    X(prefix_as_byte, ".byte 0xf0; xorb $1, %0")                                                   \
    X(carry, "stc; lock adcl $0, %0")                                                              \
    X(borrow, "stc; lock sbbl $0, %0")                                                             \
    X(fetch_add, "mov $3, %%eax; lock xaddl %%eax, %0")                                            \
    X(bit_before, "lea %0, %%rdx; mov $-61, %%eax; lock btsl %%eax, 8(%%rdx)")                     \
    X(bit_flipped, "lock btcq $63, %0")                                                            \
    X(compare, "mov $256, %%eax; mov $1, %%cl; lock cmpxchgb %%cl, %0")                            \
    X(compare_8, "xor %%eax, %%eax; cltd; mov $1, %%ecx; lock cmpxchg8b %0")                       \
    X(compare_16, "xor %%eax, %%eax; cltd; mov $1, %%ebx; lock cmpxchg16b %0")                     \
    X(negate, "movb $1, %0; lock negq %0")                                                         \
    X(intel, "lea %0, %%rdx\n.intel_syntax noprefix\nlock add qword ptr [rdx], 2\n.att_syntax")

#define DEFINE_CHANGE(name, text)                                                                  \
    static void name(int number)                                                                   \
    {                                                                                              \
        if (number == 0) {                                                                         \
            data = 1;                                                                              \
            __asm__ volatile(text : "+m"(*word) : : "rax", "rbx", "rcx", "rdx", "xmm0", "memory"); \
        } else {                                                                                   \
            while (!load(word))                                                                    \
                _mm_pause();                                                                       \
            assert(data == 1);                                                                     \
        }                                                                                          \
    }
#define RUN_CHANGE(name, text) run_pair(name);

CHANGES(DEFINE_CHANGE)

static void publishes(void)
{
    CHANGES(RUN_CHANGE)
}

static void lock_with_plain_accesses(int number)
{
    (void)number;
    for (int i = 0; i < 3; i++) {
        while (word[0] || exchange(word, 1))
            __asm__ volatile("rep; nop" : : : "memory");
        data++;
        BARRIER();
        word[0] = 0;
        BARRIER();
    }
}

static void lock_by_ticket(int number)
{
    uint64_t ticket = 1;
    (void)number;
    __asm__ volatile("lock xaddq %0, %2\n"
                     "1: cmpq %0, %1\n"
                     "je 2f\n"
                     "pause\n"
                     "jmp 1b\n"
                     "2:"
                     : "+r"(ticket), "+m"(word[0]), "+m"(word[1])
                     :
                     : "memory");
    data++;
    __asm__ volatile("incq %0" : "+m"(word[0]) : : "memory");
}

/* The next ticket is the word's lower half, and the turn its upper. */
static void lock_by_halves(int number)
{
    (void)number;
    uint64_t tickets = 1;
    __asm__ volatile("lock xaddq %0, %1" : "+r"(tickets), "+m"(*word) : : "memory");
    for (uint64_t turn = tickets >> 32; turn != (uint32_t)tickets;)
        turn = load(word) >> 32;
    data++;
    __asm__ volatile("incl 4(%0)" : : "r"(word) : "memory");
}

static void publish_pair(int number)
{
    if (number == 0) {
        data = 1;
        __asm__ volatile("xor %%eax, %%eax; cltd; lock cmpxchg16b (%0)"
                         :
                         : "D"(word), "b"(1L), "c"(1L)
                         : "rax", "rdx", "memory");
    } else if (load(&word[1])) {
        assert(data == 1);
    }
}

static long call_kernel(long number, const void *first, long second, long third)
{
    __asm__ volatile("xor %%r10d, %%r10d; syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r10", "r11", "memory");
    return number;
}

static void lock_by_futex(int number)
{
    (void)number;
    while (exchange(word, 1))
        call_kernel(SYS_futex, word, FUTEX_WAIT_PRIVATE, 1);
    data++;
    exchange(word, 0);
    call_kernel(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

static void locks(void)
{
    run_pair(lock_by_ticket);
    assert(data == 2);
    run_pair(lock_by_halves);
    assert(data == 2);
    run_pair(publish_pair);
    run_pair(lock_by_futex);
    assert(data == 2);
    run_pair(lock_with_plain_accesses);
    assert(data == 6);
}

#define FLAGS(name, raise)                                                                         \
    static void name(int number)                                                                   \
    {                                                                                              \
        raise;                                                                                     \
        saw[number] = (int)load(&word[!number]);                                                   \
    }

FLAGS(with_nothing, store(&word[number], 1))
FLAGS(with_sfence, store(&word[number], 1); _mm_sfence(); _mm_lfence())
FLAGS(with_exchange, exchange(&word[number], 1))
FLAGS(with_mfence, store(&word[number], 1); _mm_mfence())
FLAGS(with_locked_stack, store(&word[number], 1); __asm__ volatile("lock addl $0, -4(%%rsp)"
                                                                   :
                                                                   :
                                                                   : "memory"))

static void exclude(void (*function)(int number))
{
    run_pair(function);
    assert(saw[0] || saw[1]);
}

static void fences(void)
{
    exclude(with_exchange);
    exclude(with_mfence);
    exclude(with_locked_stack);
}

/* The counts are in registers that no function would keep. */
static void counted_waits(void)
{
    unsigned turns = 3000;
    word[0] = 0;
    __asm__ volatile("1: cmpq $0, %1; jne 2f; pause; dec %0; jnz 1b; 2:"
                     : "+c"(turns)
                     : "m"(word[0]));
    assert(turns == 0);
    double waited = 0;
    for (uint64_t seen = 0; !seen && waited < 1500; waited += 0.5)
        __asm__ volatile("movq %1, %0" : "=r"(seen) : "m"(word[0]));
    assert(waited == 1500);
}

static void keep_registers(int number)
{
    long double extended = number + 0.25L;
    double vector = number + 0.5;
    bool carry = false;
    __asm__ volatile("stc; movq %3, %%rax; incq %3; setc %2"
                     : "+t"(extended), "+x"(vector), "=q"(carry), "+m"(word[number])
                     :
                     : "rax");
    assert(extended == number + 0.25L && vector == number + 0.5 && carry);
}

static void keep_sse_registers(int number)
{
    double vector = number + 0.5;
    __asm__ volatile("incq %1" : "+x"(vector), "+m"(word[number]));
    assert(vector == number + 0.5);
}

static void registers(void)
{
    run_pair(keep_sse_registers);
    run_pair(keep_registers);
}

static uintptr_t thread_pointers[2];

static void read_thread_pointer(int number)
{
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointers[number]));
}

static void machine(void)
{
    unsigned cpu, eax, ebx, ecx, edx;
    uint64_t start = __rdtsc();
    while (__rdtscp(&cpu) - start < 1000000)
        _mm_pause();
    __asm__ volatile(".byte 0x0f, 0x31" : "=a"(eax), "=d"(edx));
    assert(((uint64_t)edx << 32 | eax) - start >= 1000000);
    assert(__get_cpuid(1, &eax, &ebx, &ecx, &edx) && edx & bit_SSE2);
    errno = 0;
    assert(call_kernel(SYS_futex, &data, FUTEX_WAIT_PRIVATE, data + 1) == -EAGAIN && errno == 0);
    run_pair(read_thread_pointer);
    assert(thread_pointers[0] && thread_pointers[0] != thread_pointers[1]);
}

UNHOOKED static void hand_over(int number)
{
    if (number == 0)
        __atomic_store_n(word, 1, __ATOMIC_RELEASE);
    while (!*(volatile uint64_t *)word)
        continue;
}

UNHOOKED static int peek(void)
{
    return saw[0];
}

static void use_unhooked(int number)
{
    if (number == 0)
        data = 1;
    hand_over(number);
    assert(data == 1);
    if (number == 0)
        saw[0] = 1;
    else
        saw[1] = peek();
}

static void *raise_flag(void *flag)
{
    __atomic_store_n((int *)flag, 1, __ATOMIC_RELEASE);
    return NULL;
}

UNHOOKED static void wait_on_local(void)
{
    pthread_t other;
    int flag = 0;
    pthread_create(&other, NULL, raise_flag, &flag);
    while (!__atomic_load_n(&flag, __ATOMIC_ACQUIRE))
        continue;
    pthread_join(other, NULL);
}

static void unhooked(void)
{
    run_pair(use_unhooked);
    wait_on_local();
}

#ifdef __A5DES__
void AnnotateBenignRaceSized(const char *file, int line, const void *address, size_t size,
                             const char *why);
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

static int hint;

static void race_on_purpose(int number)
{
    hint = number;
    if (number == 0)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    data = number;
    if (number == 0)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

static void annotated(void)
{
    AnnotateBenignRaceSized(__FILE__, __LINE__, &hint, sizeof hint, "a hint");
    run_pair(race_on_purpose);
}

static void race_after_ignoring(int number)
{
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    data = number;
}

static void ignores_too_little(void)
{
    run_pair(race_after_ignoring);
}
#endif

/* --- Faults --- */

static void count_without_lock(int number)
{
    (void)number;
    __asm__ volatile("incq %0" : "+m"(word[0]));
}

static void loses_update(void)
{
    run_pair(count_without_lock);
    assert(word[0] == 2);
}

static void lacks_fence(void)
{
    exclude(with_nothing);
}
static void has_wrong_fence(void)
{
    exclude(with_sfence);
}

static void publish_early(int number)
{
    if (number == 0) {
        store(word, 1);
        data = 1;
    } else if (load(word)) {
        saw[1] = data;
    }
}

static void publishes_early(void)
{
    run_pair(publish_early);
}

static void fill(int number)
{
    void *target = saw;
    size_t count = sizeof saw;
    __asm__ volatile("rep stosb" : "+D"(target), "+c"(count) : "a"(number) : "memory");
}

static void fills_together(void)
{
    run_pair(fill);
}

static void never_unlocks(void)
{
    for (int turn = 0; turn < 2; turn++)
        while (exchange(word, 1))
            _mm_pause();
}

static void loads_freed(void)
{
    uint64_t *volatile block = calloc(1, sizeof *block);
    free(block);
    load(block);
}

static void prints_machine(void)
{
    uint64_t random;
    uint32_t brand[13] = {0};
    __asm__ volatile("1: rdrand %0; jnc 1b" : "=r"(random));
    for (uint32_t *part = brand, leaf = 0x80000002; leaf <= 0x80000004; leaf++, part += 4)
        __get_cpuid(leaf, part, part + 1, part + 2, part + 3);
    printf("%s, %lx, %llu\n", (char *)brand, random, __rdtsc());
}

static void reads_counters(void)
{
    __asm__ volatile("rdpmc" : : : "rax", "rdx");
}

int main(int argc, char **argv)
{
    static const struct test_case correct[] = {
        CASE(publishes), CASE(fences),   CASE(counted_waits), CASE(registers),
        CASE(machine),   CASE(unhooked), CASE(locks),
#ifdef __A5DES__
        CASE(annotated),
#endif
    };
    static const struct test_case others[] = {
        CASE(loses_update),       CASE(lacks_fence),    CASE(has_wrong_fence),
        CASE(publishes_early),    CASE(fills_together), CASE(never_unlocks),
        CASE(loads_freed),        CASE(prints_machine), CASE(reads_counters),
#ifdef __A5DES__
        CASE(ignores_too_little),
#endif
    };
    return argc == 2 ? RUN_CASES(argc, argv, others) : RUN_CASES(argc - 1, argv + 1, correct);
}
