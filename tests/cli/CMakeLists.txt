# The guest of the command's transcripts, built once for all of them.
a5des_add_guest(failures_guest ${CMAKE_CURRENT_BINARY_DIR}/failures.so programs/failures.c)

a5des_unit_test(test_tally SOURCES test_tally.c LIBRARIES a5des_commands)
a5des_unit_test(test_threshold SOURCES test_threshold.c LIBRARIES a5des_commands m)
a5des_unit_test(test_replay_file SOURCES test_replay_file.c LIBRARIES a5des_commands)
a5des_unit_test(test_sweep_ends SOURCES test_sweep_ends.c LIBRARIES a5des_commands)
target_compile_definitions(test_sweep_ends PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(test_sweep_ends failures_guest)
