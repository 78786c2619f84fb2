/* The linker takes this file for any module that calls dlopen. Natively all libraries would share
 * one libstdc++.so. Here each has a copy, so the module that opens them brings the parts that keep
 * state, and being earlier in the search it supplies them to all. */

#define KEEP(name) "\n.quad " name

__asm__(".section .data.rel.ro.a5des_shared_state, \"aw\"\n.balign 8"
        // clang-format off
        KEEP("__cxa_throw") KEEP("__cxa_begin_catch") KEEP("__cxa_get_globals")
        KEEP("__cxa_allocate_exception") KEEP("__cxa_thread_atexit") KEEP("__gxx_personality_v0")
        KEEP("_ZSt13set_terminatePFvvE") KEEP("_ZSt15set_new_handlerPFvvE")
        KEEP("_ZNSt8ios_base4InitC1Ev") KEEP("_ZNSt8ios_base6xallocEv") KEEP("_ZSt4cout")
        KEEP("_ZNSt6locale7classicEv") KEEP("_ZNSs4_Rep20_S_empty_rep_storageE")
        KEEP("_ZNSt3_V216generic_categoryEv") KEEP("_ZSt15future_categoryv")
        KEEP("_ZSt17iostream_categoryv") KEEP("__once_proxy") KEEP("_ZNSt10_Sp_lockerC1EPKv")
        KEEP("_ZNSt3pmr20get_default_resourceEv")
        // clang-format on
        "\n.text");

/* A jump, since dlopen searches the run path of its caller. */
__asm__(".text\n"
        ".globl __wrap_dlopen\n"
        ".hidden __wrap_dlopen\n"
        ".type __wrap_dlopen, @function\n"
        "__wrap_dlopen: jmp __real_dlopen@PLT\n"
        ".size __wrap_dlopen, . - __wrap_dlopen");
