# Guests of our own build. They are ordinary targets, whose compiler and linker are replaced by
# `a5des cc`, so target_link_libraries, target_compile_options and $<TARGET_OBJECTS> work as ever.
# For a file that must not be observed, add the compile option -fno-sanitize=thread.
include_guard(GLOBAL)

function(a5des_build_as_guest target)
  set(launcher ${PROJECT_BINARY_DIR}/tools/cc/guest-launcher ${PROJECT_BINARY_DIR})
  set_target_properties(${target} PROPERTIES
    C_COMPILER_LAUNCHER "${launcher}" CXX_COMPILER_LAUNCHER "${launcher}"
    C_LINKER_LAUNCHER "${launcher}" CXX_LINKER_LAUNCHER "${launcher}")
  add_dependencies(${target} a5des_guest_launcher)

  # The build system cannot see the launcher's flags, so their hash stands in for them.
  set(flags ${PROJECT_SOURCE_DIR}/tools/cc/flags.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${flags})
  file(MD5 ${flags} hash)
  target_compile_definitions(${target} PRIVATE __A5DES__=1 A5DES_FLAGS_HASH=${hash} _GNU_SOURCE)
  # A guest is the same in every build type and build folder, and so are its digests.
  target_compile_options(${target} PRIVATE ${A5DES_WARNINGS} -O2 -UNDEBUG
    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fmacro-prefix-map=${PROJECT_BINARY_DIR}/=)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/model/guest/include)
endfunction()

# a5des_add_guest_library(TARGET OBJECT|STATIC source...): code for guests to link.
function(a5des_add_guest_library target kind)
  add_library(${target} ${kind} ${ARGN})
  a5des_build_as_guest(${target})
endfunction()

# a5des_add_guest(TARGET FOLDER/NAME.so source...)
function(a5des_add_guest target file)
  add_executable(${target} ${ARGN})
  a5des_build_as_guest(${target})
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  set(prefix ${PROJECT_BINARY_DIR}/lib/a5des)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME ${name}
    LINK_DEPENDS "${prefix}/liba5des-guest.a;${PROJECT_SOURCE_DIR}/tools/cc/exports.c")
endfunction()
