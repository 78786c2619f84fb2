a5des_unit_test(test_record SOURCES test_record.c LIBRARIES a5des_search)
add_subdirectory(explore)
