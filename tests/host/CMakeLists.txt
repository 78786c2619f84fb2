set(host ${PROJECT_SOURCE_DIR}/model/host)
file(GLOB oracle CONFIGURE_DEPENDS ${host}/oracle/*.c)
a5des_unit_test(host_region SOURCES region_test.c ${host}/oracle/region.c)
a5des_unit_test(host_oracle SOURCES oracle_test.c ${oracle} ${host}/data.c)

add_test(NAME port_a5_aicpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/a5/aicpu.sh
  ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/aarch64)
add_test(NAME port_a5_aicore COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/a5/aicore.sh
  ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})

add_test(NAME port_threads COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/native.sh $<TARGET_FILE:a5des-native>)

a5des_add_native_program(upstream_workload a5des_threads)
target_sources(upstream_workload PRIVATE upstream_kernel.c upstream_workload.c)
target_link_libraries(upstream_workload PRIVATE a5des_options)
set_target_properties(upstream_workload PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME port_threads_upstream_kernel
  COMMAND upstream_workload --clusters=2 --scheduler-timeout=60s --tensor-timeout=60s)

function(add_sanitized_test name)
  a5des_add_runtime_objects(a5des_${name} threads -O1 ${ARGN})
  a5des_add_native_program(a5des-${name} a5des_${name})
  target_link_options(a5des-${name} PRIVATE ${ARGN})
  set_target_properties(a5des-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME port_threads_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/native.sh
    $<TARGET_FILE:a5des-${name}>)
endfunction()

add_sanitized_test(tsan -fsanitize=thread)
add_sanitized_test(asan -fsanitize=address,undefined -fno-sanitize-recover=all)
