add_library(workload_test_runtime STATIC
  paper_runtime.c ${PROJECT_SOURCE_DIR}/model/host/script_unobserved.c)
target_link_libraries(workload_test_runtime PUBLIC a5des_workload PkgConfig::CMOCKA)

a5des_unit_test(workload_language SOURCES language_test.c LIBRARIES workload_test_runtime)
a5des_unit_test(workload_import SOURCES import_test.c LIBRARIES workload_test_runtime)
a5des_unit_test(workload_task_graph SOURCES task_graph_test.c LIBRARIES a5des_workload)

set(A5DES_UPSTREAM_TRACES ${PROJECT_SOURCE_DIR}/../*/traces
  CACHE STRING "Where to look for output folders of upstream's tools, which the tests then import")
file(GLOB folders ${A5DES_UPSTREAM_TRACES}/*/deps.json*)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
if(folders)
  add_test(NAME workload_upstream_traces
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-import $<TARGET_FILE:a5des> ${folders})
endif()

add_test(NAME handshake_accuracy COMMAND ${PROJECT_SOURCE_DIR}/tools/bench/check-handshake)
add_test(NAME scheduling_accuracy COMMAND ${PROJECT_SOURCE_DIR}/tools/bench/check-scheduling)
set_tests_properties(handshake_accuracy scheduling_accuracy PROPERTIES ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
