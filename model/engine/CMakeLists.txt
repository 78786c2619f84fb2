pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
add_library(a5des_engine STATIC ${sources})
target_link_libraries(a5des_engine PUBLIC a5des_options PRIVATE PkgConfig::SIMGRID Zydis m)
# Every hooked access runs through here. Vector clocks need the unsigned maximum of SSE 4.1.
target_compile_options(a5des_engine PRIVATE -msse4.1 $<$<NOT:$<CONFIG:Debug>>:-O3>)
