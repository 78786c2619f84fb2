/* libstdc++ counts the owners of an exception with atomics that have no hooks. Without these
 * wrappers, the last owner's destructor call would seem to race with the other owners' reads. */

struct exception_ptr {
    void *object;
};

void __tsan_acquire(void *object);
void __tsan_release(void *object);
void __real___cxa_end_catch(void);
void current_exception(struct exception_ptr *result) __asm__("_ZSt17current_exceptionv");
void real_release(struct exception_ptr *pointer) __asm__(
    "__real__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");
void release(struct exception_ptr *pointer) __asm__(
    "__wrap__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");

/* No step lies between these calls and the decrement, so together they are one acq_rel update. */
void release(struct exception_ptr *pointer)
{
    if (pointer->object) {
        __tsan_release(pointer->object);
        __tsan_acquire(pointer->object);
    }
    real_release(pointer);
}

void __wrap___cxa_end_catch(void)
{
    struct exception_ptr caught = {0};
    current_exception(&caught);
    release(&caught);
    __real___cxa_end_catch();
}
