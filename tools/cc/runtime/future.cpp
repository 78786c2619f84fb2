// libstdc++ makes the result of set_value_at_thread_exit ready with atomics that have no hooks.
// This does the same from a file that has them.
#include <future>

using MakeReady = std::__future_base::_State_baseV2::_Make_ready;

extern "C" {
void real_set(MakeReady *task) __asm__(
    "__real__ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv");
void wrapped_set(MakeReady *task) __asm__(
    "__wrap__ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv");
}

static void make_ready(void *argument)
{
    std::unique_ptr<MakeReady> task(static_cast<MakeReady *>(argument));
    if (auto state = task->_M_shared_state.lock())
        state->_M_status._M_store_notify_all(std::__future_base::_State_baseV2::_Status::__ready,
                                             std::memory_order_release);
}

void wrapped_set(MakeReady *task)
{
    real_set(task);
    task->_M_cb = make_ready;
}
