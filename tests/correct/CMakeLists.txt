# Correct programs, each file of them built without and with optimisation.
pkg_check_modules(SPDLOG QUIET spdlog)
find_path(CONCURRENTQUEUE_INCLUDE concurrentqueue/concurrentqueue.h)
set(sources locks.c waits.c containers.cpp)
if(SPDLOG_FOUND AND CONCURRENTQUEUE_INCLUDE)
  list(APPEND sources packages.cpp)
else()
  message(STATUS "Without libspdlog-dev and libconcurrentqueue-dev, their programs are not tested")
endif()

# Not a guest's library: the ordinary compiler builds it.
add_library(correct_library STATIC library.c)
set_target_properties(correct_library PROPERTIES
  POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(correct_library PRIVATE -fno-sanitize=all -fno-profile-arcs)

foreach(source ${sources})
  cmake_path(GET source STEM name)
  foreach(level O0 O2)
    set(guest correct_${name}_${level})
    a5des_add_guest(${guest} ${name}-${level}.so ${source})
    target_compile_options(${guest} PRIVATE -${level})
    target_compile_definitions(${guest} PRIVATE FMT_HEADER_ONLY)
    target_link_libraries(${guest} PRIVATE correct_library)
    set_target_properties(${guest} PROPERTIES CXX_STANDARD 20)
    add_test(NAME correct/${name}-${level}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sweep-all $<TARGET_FILE:a5des> $<TARGET_FILE:${guest}>)
  endforeach()
endforeach()

a5des_add_guest(generated_guest generated.so generated.c)
target_link_libraries(generated_guest PRIVATE correct_library)
a5des_unit_test(test_generated SOURCES test_generated.c ../engine/harness.c
  LIBRARIES a5des_engine a5des_guest a5des_search)
add_dependencies(test_generated generated_guest)
target_compile_definitions(test_generated PRIVATE
  GUEST="$<TARGET_FILE:generated_guest>" PLATFORM="${CMAKE_CURRENT_SOURCE_DIR}/../engine/hosts.xml")
