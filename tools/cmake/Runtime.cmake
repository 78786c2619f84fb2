# Builds of the runtime: the core, a port and the host program.
include_guard(GLOBAL)

# a5des_add_runtime_objects(PREFIX sim|threads [FLAG...]) makes three object libraries: PREFIX_core,
# PREFIX_observed for the other code whose accesses the simulator or ThreadSanitizer must see, and
# PREFIX_unobserved for the host's bookkeeping.
function(a5des_add_runtime_objects prefix port)
  set(model ${PROJECT_SOURCE_DIR}/model)
  set(observed ${model}/host/data.c ${model}/port/${port}/port.c)
  file(GLOB unobserved CONFIGURE_DEPENDS
    ${model}/host/*.c ${model}/host/oracle/*.c ${model}/host/workloads/*.c)
  list(APPEND unobserved ${model}/host/machine/${port}.c)
  list(REMOVE_ITEM unobserved ${observed})

  a5des_add_port_objects(${prefix}_core ${port} ${A5DES_CORE_SOURCES})
  a5des_add_port_objects(${prefix}_observed ${port} ${observed})
  a5des_add_port_objects(${prefix}_unobserved ${port} ${unobserved})
  foreach(part core observed unobserved)
    target_compile_options(${prefix}_${part} PRIVATE ${ARGN})
  endforeach()
  target_compile_options(${prefix}_unobserved PRIVATE -fno-sanitize=thread)
endfunction()

function(a5des_add_port_objects target port)
  if(port STREQUAL "sim")
    a5des_add_guest_library(${target} OBJECT ${ARGN})
    # See tools/cc/assembler/marks.h.
    target_compile_options(${target} PRIVATE -Wa,--a5des-runtime)
  else()
    add_library(${target} OBJECT ${ARGN})
  endif()
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(${target} PRIVATE a5des_options)
endfunction()

# a5des_add_native_program(TARGET PREFIX [CORE_OBJECTS]): links objects of the threads port.
function(a5des_add_native_program target prefix)
  set(core $<TARGET_OBJECTS:${prefix}_core>)
  if(ARGN)
    set(core ${ARGN})
  endif()
  add_executable(${target}
    ${core} $<TARGET_OBJECTS:${prefix}_observed> $<TARGET_OBJECTS:${prefix}_unobserved>)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_link_options(${target} PRIVATE -pthread)
endfunction()

# Has the build patch copies of the files that the fault touches. Sets `sources` to what must be
# compiled anew: those files, and the whole core if a header is among them.
function(a5des_patch_core name patch sources)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patch})
  file(STRINGS ${patch} files REGEX "^\\+\\+\\+ b/")
  list(TRANSFORM files REPLACE "^\\+\\+\\+ b/([^\t ]+).*" "\\1")
  set(strays ${files})
  list(FILTER strays EXCLUDE REGEX "^model/core/[^/]+\\.[ch]$")
  if(strays OR NOT files)
    message(FATAL_ERROR "${patch} must change files b/model/core/*.[ch], and no others")
  endif()

  set(folder ${PROJECT_BINARY_DIR}/faults/${name})
  list(TRANSFORM files PREPEND ${folder}/ OUTPUT_VARIABLE copies)
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE originals)
  file(GLOB existing ${originals})
  list(JOIN files "," joined)
  set(script ${PROJECT_SOURCE_DIR}/tools/cmake/ApplyFault.cmake)
  add_custom_command(OUTPUT ${copies}
    COMMAND ${CMAKE_COMMAND} -DPATCH=${patch} -DFILES=${joined} -DFROM=${PROJECT_SOURCE_DIR}
            -DTO=${folder} -P ${script}
    DEPENDS ${patch} ${existing} ${script}
    COMMENT "Applying the fault ${name}" VERBATIM)
  add_custom_target(a5des_fault_${name} DEPENDS ${copies})

  if(files MATCHES "\\.h(;|$)")
    set(untouched ${A5DES_CORE_SOURCES})
    list(REMOVE_ITEM untouched ${originals})
    list(APPEND copies ${untouched})
  endif()
  set(${sources} ${copies} PARENT_SCOPE)
endfunction()

# Sets `objects` to the core with the fault: `sources` compiled anew, and the rest from PREFIX_core.
function(a5des_add_faulty_core name prefix port sources objects)
  set(target ${prefix}_core_${name})
  a5des_add_port_objects(${target} ${port} ${sources})
  add_dependencies(${target} a5des_fault_${name})
  target_include_directories(${target} BEFORE PRIVATE ${PROJECT_BINARY_DIR}/faults/${name}/model)
  list(TRANSFORM sources REPLACE ".*/" "")
  list(JOIN sources "|" replaced)
  set(${objects} $<TARGET_OBJECTS:${target}>
    "$<FILTER:$<TARGET_OBJECTS:${prefix}_core>,EXCLUDE,/(${replaced})[.]o$>" PARENT_SCOPE)
endfunction()
