include(${PROJECT_SOURCE_DIR}/tools/cmake/Runtime.cmake)

a5des_add_runtime_objects(a5des_sim sim)
a5des_add_runtime_objects(a5des_threads threads)
a5des_add_native_program(a5des-native a5des_threads)

# NAME.so runs stock and written workloads. libNAME.a is the same code, to be linked with an
# orchestration function.
function(add_runtime_guest name)
  set(folder ${PROJECT_BINARY_DIR}/lib/a5des/guests)
  a5des_add_guest(a5des_${name} ${folder}/${name}.so ${ARGN})
  add_library(a5des_${name}_archive STATIC ${ARGN})
  set_target_properties(a5des_${name} a5des_${name}_archive PROPERTIES LINKER_LANGUAGE C)
  set_target_properties(a5des_${name}_archive PROPERTIES
    OUTPUT_NAME ${name} ARCHIVE_OUTPUT_DIRECTORY ${folder})
  add_dependencies(a5des_${name} a5des_${name}_archive)
endfunction()

a5des_runtime_objects(a5des_sim objects)
add_runtime_guest(runtime ${objects})
a5des_share_runtime_sources()

# On request: libNAME.a, to be linked with an orchestration function into a native program.
function(add_native_archive name)
  add_library(${name}-archive STATIC EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name}-archive PROPERTIES
    LINKER_LANGUAGE C OUTPUT_NAME ${name} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/native)
endfunction()

a5des_runtime_objects(a5des_threads objects)
add_native_archive(a5des-native ${objects})

file(GLOB patches CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/faults/*.patch)
foreach(patch ${patches})
  cmake_path(GET patch STEM LAST_ONLY fault)
  a5des_patch_core(${fault} ${patch} sources)

  a5des_add_faulty_runtime(${fault} a5des_sim sim "${sources}" objects)
  add_runtime_guest(runtime-${fault} ${objects})

  a5des_add_faulty_runtime(${fault} a5des_threads threads "${sources}" objects)
  a5des_add_native_program(a5des-native-${fault} a5des_threads ${objects})
  set_target_properties(a5des-native-${fault} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_native_archive(a5des-native-${fault} ${objects})
endforeach()
