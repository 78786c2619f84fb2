# The baselines of tools/bench/run, which builds them.
pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)
add_executable(bench-bare-actors EXCLUDE_FROM_ALL bare_actors.c)
target_link_libraries(bench-bare-actors PRIVATE a5des_options PkgConfig::SIMGRID)

add_executable(bench-handshake EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/scenarios/programs/handshake.c)
target_compile_definitions(bench-handshake PRIVATE _GNU_SOURCE)
target_compile_options(bench-handshake PRIVATE -O2 -pthread)
target_link_options(bench-handshake PRIVATE -pthread)

add_executable(bench-members EXCLUDE_FROM_ALL members.c)
target_link_libraries(bench-members PRIVATE a5des_engine a5des_guest a5des_search)

set_target_properties(bench-bare-actors bench-handshake bench-members PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(native-launch EXCLUDE_FROM_ALL native_launch.c)
target_link_libraries(native-launch PRIVATE a5des_input)

add_executable(first-hits EXCLUDE_FROM_ALL first_hits.c)
target_link_libraries(first-hits PRIVATE a5des_commands)
