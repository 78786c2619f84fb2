/* The virtual machine as the guest layer sees it: what POSIX and the compiler hooks are built on.
 * Unless it says otherwise, a call is made on a simulated thread and concerns that thread. Other
 * threads can run only inside the calls marked "A step", so code between them is atomic.
 * A thread can be abandoned inside any step: hold nothing across one that begin_run cannot reset.
 */
#ifndef A5DES_ENGINE_KERNEL_H
#define A5DES_ENGINE_KERNEL_H

#include "engine/result.h"

/* --- Crossing between guest and engine --- */

/* Guest code has a stack to itself, so that its state can be compared from poll to poll and holds
 * nothing that differs between runs. Every function that a guest imports is therefore bound to a
 * gate, which notes the caller and moves to the thread's other stack. */
enum gate_kind {
    GATE_VOID,     /* arguments in registers, no result */
    GATE_VALUE,    /* arguments in registers */
    GATE_PAIR,     /* the same, with a result in two integer registers */
    GATE_VARIADIC, /* up to 64 more words of arguments on the stack */
    GATE_IN_PLACE, /* stays on the guest's stack; it may not call the engine */
    /* GATE_VOID, for a function that is engine_read or engine_write of so many bytes at its first
     * argument. The gate leaves out the call where it would have no effect. */
    GATE_READ_1,
    GATE_READ_2,
    GATE_READ_4,
    GATE_READ_8,
    GATE_READ_16,
    GATE_WRITE_1,
    GATE_WRITE_2,
    GATE_WRITE_4,
    GATE_WRITE_8,
    GATE_WRITE_16,
};

typedef void (*engine_function)(void);

/* Any time. Gates lie at fixed addresses, one for each slot, and last for good. The guest layer
 * must give a guest's import the same slot whatever was loaded before. */
enum { ENGINE_GATES_MAX = 16384 };
uintptr_t engine_gate(uint32_t slot, engine_function target, enum gate_kind kind);
uint32_t engine_gate_slot(void); /* the slot through which the guest came */

/* Calls guest code on the guest's stack. No exception or longjmp may leave it. */
uintptr_t engine_call_guest(uintptr_t function, uintptr_t first, uintptr_t second, uintptr_t third);

uintptr_t engine_caller(void);
void engine_backtrace(struct backtrace *stack); /* by frame pointers */

/* --- Address space --- */

/* All that guests can address lies here, so that it repeats; accesses elsewhere are not steps.
 * The engine keeps the rest for gates and stacks. The guest layer maps and resets this part. */
#define ENGINE_ADDRESSES_BEGIN ((uintptr_t)0x200000000000) /* with gates and stacks */
#define ENGINE_GUEST_SPACE_BEGIN ((uintptr_t)0x200000000000 + ((uintptr_t)4160 << 30))
#define ENGINE_GUEST_SPACE_END ((uintptr_t)0x200000000000 + ((uintptr_t)8192 << 30))

#define PAGE_BYTES ((size_t)4096)

/* Zeroed memory for the guest layer's own records, which lasts until the next run begins. */
void *engine_allocate(size_t size);
const char *engine_copy_text(const char *text);

/* --- Memory --- */

/* A step each, unless it cannot matter, to be followed at once by the access itself. */
void engine_read(const void *address, size_t size);
void engine_write(void *address, size_t size);
/* The thread's accesses so far must not stand for later ones: their races are judged apart. */
void engine_end_stretch(void);
void engine_volatile_read(const void *address, size_t size);
void engine_volatile_write(void *address, size_t size);
/* The same for an access that acquires, and one that releases, under every memory model. */
void engine_ordered_read(const void *address, size_t size);
void engine_ordered_write(void *address, size_t size);

/* A step each; they do the access. The size is 1, 2, 4, 8 or 16. */
__extension__ typedef unsigned __int128 engine_word;
enum update_kind {
    UPDATE_SWAP,
    UPDATE_ADD,
    UPDATE_SUB,
    UPDATE_AND,
    UPDATE_OR,
    UPDATE_XOR,
    UPDATE_NAND
};
engine_word engine_load(const void *address, size_t size, enum step_order order);
void engine_store(void *address, size_t size, engine_word value, enum step_order order);
engine_word engine_update(void *address, size_t size, enum update_kind kind, engine_word operand,
                          enum step_order order);
/* Gives the value found. */
engine_word engine_compare_exchange(void *address, size_t size, engine_word expected,
                                    engine_word desired, enum step_order success,
                                    enum step_order failure);
/* May fail for no reason under `weak`. A failure leaves the value found in `*expected`. */
bool engine_compare_exchange_weak(void *address, size_t size, engine_word *expected,
                                  engine_word desired, enum step_order success,
                                  enum step_order failure);
void engine_fence(enum step_order order);
/* Makes the latest step a full fence as well, as x86's locked instructions are. */
void engine_order_fully(void);

/* Steps; they do the work, as a read of the source and a write of the target. */
void engine_copy(void *target, const void *source, size_t size);
void engine_fill(void *target, int byte, size_t size);

/* A step. Counts as a write, and any later access is a use after free. 8-byte aligned. */
void engine_memory_free(void *address, size_t size);
/* The end of a live block has moved, so accesses to this range must be checked against it. */
void engine_memory_guard(void *address, size_t size);
/* No step, and no write: any later access is a use after free. */
void engine_memory_forbid(void *address, size_t size);
/* Forgets the range's past, before it is handed out again within a run. */
void engine_memory_renew(void *address, size_t size);
/* Any time. The guest layer changed the range itself: wakes those who poll it. */
void engine_memory_changed(const void *address, size_t size);
/* Any time. Makes every store to the range visible to all, after which the memory models leave it
 * alone until its next access. Due before its contents are copied away or replaced. */
void engine_memory_settle(const void *address, size_t size);

/* Private write-back caches, numbered within a process. They outlive threads. Atomics and the
 * thread's stack bypass them. Where the host has no private caches these change nothing. */
#define NO_CACHE UINT32_MAX
void engine_cache_attach(uint32_t number);
void engine_cache_invalidate(const void *address, size_t size); /* a step; NULL for all lines */
void engine_cache_write_back(const void *address, size_t size); /* a step; NULL for all lines */

/* --- Waiting. An object is any address in guest space; the engine keeps its state. --- */

/* A step. Gives false at the deadline; a deadline of 0 only tries. `what` names the kind of lock
 * in reports. A `spins` lock keeps its CPU while it waits. */
struct lock_request {
    const char *what;
    bool shared, spins;
    bool follows_writers; /* a reader that waits as long as any writer does */
    int64_t deadline_ns;
};
bool engine_lock(const void *address, const struct lock_request *request);
void engine_unlock(const void *address);            /* a step */
uint32_t engine_lock_owner(const void *address);    /* of an exclusive lock, or NO_THREAD */
uint32_t engine_lock_taken_at(const void *address); /* the step at which its owner took it */
bool engine_lock_is_held(const void *address);
/* Any time. Frees an exclusive lock whose owner has ended or is ending. */
void engine_lock_abandon(const void *address);
/* Frees a lock whose memory has been set up anew. */
void engine_lock_forget(const void *address);
/* Whether a thread is blocked on the object, and if so where the first one stands. */
bool engine_find_waiter(const void *address, struct evidence *waiter);
/* The same among the threads of other processes. */
bool engine_find_outside_waiter(const void *address, struct evidence *waiter);

/* A step, to be taken before looking at or changing an object. STEP_WAIT counts as a poll of it,
 * so a loop of failed tries parks until engine_wake; every other kind counts as progress.
 * `address` may be NULL. */
void engine_step(enum step_kind kind, const void *address);
/* Says that the latest STEP_WAIT changed something after all, as a successful try does. */
void engine_progress(void);

/* No step: the word of the latest STEP_WAIT, as a load by the kernel would find it. */
uint32_t engine_peek(const uint32_t *word);
/* Says that the running call's result may depend on how far any other thread has got. */
void engine_depend_on_all(void);

/* Blocks at once, until engine_wake (true) or the deadline (false); going on is a step. `awaited`
 * is the thread that must act, or NO_THREAD. Wake-ups are never spurious. */
bool engine_wait(const void *address, const char *what, uint32_t awaited, int64_t deadline_ns);
/* For a wait that the standards let return for no reason: whether to skip this engine_wait. */
bool engine_wakes_spuriously(int64_t deadline_ns);
/* Any time. Wakes at most `count` waiters, and all who poll the object; gives how many waiters. */
uint32_t engine_wake(const void *address, uint32_t count);

/* Happens-before: all before a release precedes all after a later acquire of the same object. */
void engine_release(const void *address);
void engine_acquire(const void *address);

/* --- Time --- */

int64_t engine_now(void);   /* any time; no step, and no guest may see it */
int64_t engine_clock(void); /* a step */
/* A step. Unlike a loop on engine_clock, a loop on this parks until the very moment. */
bool engine_time_reached(int64_t deadline_ns);
/* The same for a deadline of the guest's own, which counts among its timed waits. */
bool engine_test_deadline(int64_t deadline_ns);
int64_t engine_cpu_time(bool whole_process); /* a step */
void engine_spin_hint(void);                 /* a step: the CPU's pause, in a loop that waits */
void engine_yield(void);                     /* a step */
void engine_sleep(int64_t duration_ns);      /* a step */
void engine_compute(int64_t duration_ns);    /* a step; TIME_NEVER computes for ever */
/* Adds CPU time to the next step, without being progress: a slow register, for one. */
void engine_charge(int64_t duration_ns);
/* A step. Waits for `bytes` to cross the platform's route between this thread's host and `host`. */
void engine_transfer(const char *host, uint64_t bytes);
uint64_t engine_random(uint64_t bound); /* a choice below `bound`; counts as progress */

/* --- Threads and processes --- */

struct stack_request {
    size_t size;  /* 0 for 8 MiB */
    void *memory; /* the guest's own, or NULL */
};

/* A step. `start` runs on the new thread, which ends when it returns. `entry` is for reports.
 * `host` is a name or a role; NULL, or one that the platform lacks, means the caller's host. */
uint32_t engine_spawn(void (*start)(void *argument), void *argument, uintptr_t entry,
                      const char *host, struct stack_request stack);
void engine_detach(uint32_t id);         /* nobody will join it, or do so again */
_Noreturn void engine_thread_exit(void); /* a step; a process's last thread exits it with 0 */
bool engine_join(uint32_t id, int64_t deadline_ns); /* a step; a deadline of 0 only tries */
_Noreturn void engine_process_exit(int status);     /* a step; not 0 ends the run */
void engine_process_kill(uint32_t process);         /* a step */

bool engine_on_thread(void); /* any time: whether a simulated thread is running */
uint32_t engine_thread(void);
uint32_t engine_thread_count(void);
uint32_t engine_process(void);
uint32_t engine_case(void);
uint32_t engine_parent_process(void); /* as the scenario set it, or NO_PROCESS */
void engine_thread_stack(uint32_t id, uintptr_t *begin, uintptr_t *end);
void engine_set_image(const char *path, uintptr_t base, size_t size);
void engine_add_module(const struct module_info *module); /* its texts must last for the run */
/* The word that the guest layer keeps for the running thread; NULL at its start. */
void **engine_thread_data(void);

uint32_t engine_cpu_count(void); /* of this thread's host, as sysconf would give it */
uint32_t engine_cpu(void);
/* A step. Bit n of `mask` allows CPU n. Gives false if it allows none of the host's. */
bool engine_set_affinity(uint32_t id, const uint64_t *mask, size_t words);
void engine_get_affinity(uint32_t id, uint64_t *mask, size_t words);
bool engine_has_host(const char *host);
int64_t engine_guest_property(const char *name, int64_t fallback); /* of this thread's host */

/* --- Telling the user. Only output and failure reach the digest. --- */

void engine_output(int descriptor, const char *text, size_t size);
/* Ends the run, with the running thread's stack as the first evidence. */
_Noreturn void engine_fail(enum verdict verdict, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The same about an object, with the message "THREAD ACTION". */
_Noreturn void engine_fail_on(enum verdict verdict, const void *object, const char *action);
/* The same with the verdict `limit`. */
_Noreturn void engine_reach_limit(enum limit_kind limit, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For the failure that is about to be reported; follows the failing step's own evidence. */
void engine_add_evidence(const struct evidence *evidence);
/* Whether the user waives the misuse of this lock or the like, at the running thread's call. */
bool engine_misuse_is_suppressed(const void *object);
uint64_t engine_step_index(void);

/* These copy their text. A NULL group or name is left as it is. */
void engine_name_thread(uint32_t id, const char *group, const char *name);
void engine_name_memory(const void *address, size_t size, const char *name, const char *type);
void engine_milestone(const char *name);
void engine_artifact(const char *name, const void *data, size_t size); /* appends */
void engine_note_input(const struct input_file *file); /* which must outlast the result */

void engine_counter(const char *name, uint64_t value, uint64_t capacity);
void engine_span_begin(const char *name, uint64_t id);
void engine_span_end(void);

#endif
