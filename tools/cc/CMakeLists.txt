# The code that is linked into every guest. It takes none of this build's own flags, so that a
# guest is the same whichever way a5des was built.
file(GLOB_RECURSE support CONFIGURE_DEPENDS runtime/*.c runtime/*.cpp runtime/*.S)
# The linker takes members in their order, and start.c marks where the user's code ends.
list(FILTER support EXCLUDE REGEX "/start\\.c$")
add_library(a5des_guest_support STATIC runtime/start.c ${support})
target_link_libraries(a5des_guest_support PRIVATE a5des_options)
target_compile_options(a5des_guest_support PRIVATE
  -O2 -g0 -fno-sanitize=all -fno-lto -fPIC -fno-builtin -fno-stack-protector -U_FORTIFY_SOURCE
  -fexceptions -fno-omit-frame-pointer -mcx16)
set_source_files_properties(runtime/future.cpp PROPERTIES
  COMPILE_OPTIONS "-fsanitize=thread;-fno-access-control")
set_target_properties(a5des_guest_support PROPERTIES
  OUTPUT_NAME a5des-guest ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/a5des)
foreach(header a5des.h a5des-unobserved.h)
  configure_file(${PROJECT_SOURCE_DIR}/model/guest/include/${header}
    ${PROJECT_BINARY_DIR}/include/a5des/${header} COPYONLY)
endforeach()

file(GLOB assembler CONFIGURE_DEPENDS assembler/*.c)
add_executable(a5des_assembler ${assembler})
target_include_directories(a5des_assembler PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(a5des_assembler PRIVATE a5des_options PkgConfig::GLIB)
set_target_properties(a5des_assembler PROPERTIES
  OUTPUT_NAME as RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/a5des/assembler)

pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
add_library(a5des_cc_driver STATIC arguments.c driver.c exports.c libraries.c unseen.c)
target_include_directories(a5des_cc_driver PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(a5des_cc_driver PUBLIC a5des_options PkgConfig::GLIB PRIVATE PkgConfig::LIBELF Zydis stdc++)
add_dependencies(a5des_cc_driver a5des_guest_support a5des_assembler)

add_executable(a5des_guest_launcher launcher.c)
target_link_libraries(a5des_guest_launcher PRIVATE a5des_cc_driver)
set_target_properties(a5des_guest_launcher PROPERTIES
  OUTPUT_NAME guest-launcher RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools/cc)

add_library(a5des_cc STATIC cache.c cc.c patch.c patched_runtime.c)
target_link_libraries(a5des_cc PUBLIC a5des_cc_driver a5des_support)

foreach(compiler "cc;CC_C" "c++;CC_CXX")
  list(POP_FRONT compiler name language)
  add_executable(a5des-${name} compiler.c)
  target_compile_definitions(a5des-${name} PRIVATE LANGUAGE=${language})
  target_link_libraries(a5des-${name} PRIVATE a5des_cc)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/tools/cmake/toolchain.cmake
  ${PROJECT_BINARY_DIR}/lib/a5des/toolchain.cmake COPYONLY)
foreach(file SweepTests.cmake hook.cmake sweep-test)
  configure_file(${PROJECT_SOURCE_DIR}/tools/cmake/ctest/${file}
    ${PROJECT_BINARY_DIR}/lib/a5des/ctest/${file} COPYONLY)
endforeach()

include(${PROJECT_SOURCE_DIR}/tools/cmake/Guest.cmake)
