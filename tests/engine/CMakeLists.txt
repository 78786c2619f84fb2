foreach(area cpus spins memory)
  a5des_add_guest(engine_${area}_guest ${area}.so guest_${area}.c)
  a5des_unit_test(test_engine_${area} SOURCES test_${area}.c harness.c
    LIBRARIES a5des_engine a5des_guest a5des_search)
  add_dependencies(test_engine_${area} engine_${area}_guest)
  target_compile_definitions(test_engine_${area} PRIVATE
    GUEST="$<TARGET_FILE:engine_${area}_guest>" PLATFORM="${CMAKE_CURRENT_SOURCE_DIR}/hosts.xml")
endforeach()

add_subdirectory(litmus)
