foreach(source cpus.c spins.c memory.c quiet.c snapshot.cpp)
  cmake_path(GET source STEM area)
  a5des_add_guest(engine_${area}_guest ${area}.so guest_${source})
  a5des_unit_test(test_engine_${area} SOURCES test_${area}.c harness.c
    LIBRARIES a5des_engine a5des_guest a5des_search)
  add_dependencies(test_engine_${area} engine_${area}_guest)
  target_compile_definitions(test_engine_${area} PRIVATE
    GUEST="$<TARGET_FILE:engine_${area}_guest>" PLATFORM="${CMAKE_CURRENT_SOURCE_DIR}/hosts.xml")
endforeach()

pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)
target_link_libraries(test_engine_cpus PRIVATE PkgConfig::SIMGRID)

a5des_add_guest(engine_library library.so ../guest/libraries/counter.c)
target_compile_options(engine_library PRIVATE -fPIC)
target_link_options(engine_library PRIVATE -shared)
add_dependencies(engine_snapshot_guest engine_library)
target_compile_definitions(engine_snapshot_guest PRIVATE LIBRARY="$<TARGET_FILE:engine_library>")

# For tests/transcripts/simgrid.t.
a5des_add_guest(engine_platform_guest platform.so guest_platform.c)
add_executable(bare_simgrid bare_simgrid.c)
target_link_libraries(bare_simgrid PRIVATE a5des_options PkgConfig::SIMGRID)
set_target_properties(bare_simgrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(litmus)
