# The guest of the command's transcripts, built once for all of them.
a5des_add_guest(failures_guest ${CMAKE_CURRENT_BINARY_DIR}/failures.so programs/failures.c)

a5des_unit_test(test_tally SOURCES test_tally.c LIBRARIES a5des_commands)
a5des_unit_test(test_replay_file SOURCES test_replay_file.c LIBRARIES a5des_commands)
