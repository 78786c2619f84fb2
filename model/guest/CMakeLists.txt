pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)

# The names of Linux's system calls, from its headers.
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include sys/syscall.h -x c /dev/null
  OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "define __NR_[a-z0-9_]+" calls "${macros}")
list(SORT calls)
list(TRANSFORM calls REPLACE "define __NR_(.*)" "SYSTEM_CALL(\\1)\n")
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT system_call_names.h CONTENT "${calls}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(a5des_guest STATIC ${sources})
target_include_directories(a5des_guest PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(a5des_guest PUBLIC a5des_engine
  PRIVATE PkgConfig::GLIB PkgConfig::LIBELF ${CMAKE_DL_LIBS})
