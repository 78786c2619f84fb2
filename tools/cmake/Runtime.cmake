# Builds of the runtime: the core, a port and the host program.
include_guard(GLOBAL)

# Sets `observed` to the sources besides the core's whose accesses the simulator or ThreadSanitizer
# must see, and `unobserved` to those of the host's bookkeeping.
function(a5des_list_host_sources port)
  set(model ${PROJECT_SOURCE_DIR}/model)
  set(observed ${model}/host/data.c ${model}/port/${port}/port.c)
  file(GLOB_RECURSE unobserved CONFIGURE_DEPENDS ${model}/host/*.c)
  list(FILTER unobserved EXCLUDE REGEX "/host/machine/[^/]+$")
  list(APPEND unobserved ${model}/host/machine/${port}.c)
  list(REMOVE_ITEM unobserved ${observed})
  set(observed ${observed} PARENT_SCOPE)
  set(unobserved ${unobserved} PARENT_SCOPE)
endfunction()

# a5des_add_runtime_objects(PREFIX sim|threads [FLAG...]) makes three object libraries: PREFIX_core,
# PREFIX_observed and PREFIX_unobserved.
function(a5des_add_runtime_objects prefix port)
  a5des_list_host_sources(${port})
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
    # See tools/cc/assembler/marks.h. tools/cc/patched_runtime.c repeats these flags.
    target_compile_options(${target} PRIVATE -Wa,--a5des-runtime)
  else()
    add_library(${target} OBJECT ${ARGN})
  endif()
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(${target} PRIVATE a5des_options)
endfunction()

# Sets `objects` to all three parts of PREFIX.
function(a5des_runtime_objects prefix objects)
  set(${objects} $<TARGET_OBJECTS:${prefix}_observed> $<TARGET_OBJECTS:${prefix}_unobserved>
    $<TARGET_OBJECTS:${prefix}_core> PARENT_SCOPE)
endfunction()

# a5des_add_native_program(TARGET PREFIX [OBJECT...]): links PREFIX of the threads port, or else
# those objects.
function(a5des_add_native_program target prefix)
  a5des_runtime_objects(${prefix} objects)
  if(ARGN)
    set(objects ${ARGN})
  endif()
  add_executable(${target} ${objects})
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

# Sets `objects` to the whole runtime with the fault: `sources` compiled anew, and the rest from
# PREFIX. The host sizes memory by the installed headers, so it too follows a change to those.
function(a5des_add_faulty_runtime name prefix port sources objects)
  set(target ${prefix}_core_${name})
  set(host $<TARGET_OBJECTS:${prefix}_observed> $<TARGET_OBJECTS:${prefix}_unobserved>)
  set(targets ${target})
  a5des_add_port_objects(${target} ${port} ${sources})
  list(JOIN A5DES_CORE_HEADERS "|" headers)
  if(sources MATCHES "/model/(${headers})(;|$)")
    a5des_list_host_sources(${port})
    target_sources(${target} PRIVATE ${observed})
    a5des_add_port_objects(${target}_host ${port} ${unobserved})
    target_compile_options(${target}_host PRIVATE -fno-sanitize=thread)
    set(host $<TARGET_OBJECTS:${target}_host>)
    list(APPEND targets ${target}_host)
  endif()
  foreach(part ${targets})
    add_dependencies(${part} a5des_fault_${name})
    target_include_directories(${part} BEFORE PRIVATE ${PROJECT_BINARY_DIR}/faults/${name}/model)
  endforeach()
  list(TRANSFORM sources REPLACE ".*/" "")
  list(JOIN sources "|" replaced)
  set(${objects} ${host} $<TARGET_OBJECTS:${target}>
    "$<FILTER:$<TARGET_OBJECTS:${prefix}_core>,EXCLUDE,/(${replaced})[.]o$>" PARENT_SCOPE)
endfunction()

# Lays out the sources from which the command builds a user's fault (tools/cc/patched_runtime.c).
function(a5des_share_runtime_sources)
  set(folder ${PROJECT_BINARY_DIR}/share/a5des/runtime)
  file(MAKE_DIRECTORY ${folder}/model)
  foreach(part core host port)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/model/${part} ${folder}/model/${part} SYMBOLIC)
  endforeach()
  a5des_list_host_sources(sim)
  list(APPEND observed ${A5DES_CORE_SOURCES})
  foreach(kind observed unobserved)
    list(JOIN ${kind} "\n" lines)
    string(REPLACE "${PROJECT_SOURCE_DIR}/" "" lines "${lines}")
    file(CONFIGURE OUTPUT ${folder}/${kind}.txt CONTENT "${lines}\n")
  endforeach()
endfunction()
