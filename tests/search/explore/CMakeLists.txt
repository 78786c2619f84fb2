a5des_add_guest(search_explore_guest explore.so guest.c)
a5des_unit_test(test_explore SOURCES test_explore.c generate.c machine.c
  LIBRARIES a5des_engine a5des_guest a5des_search PkgConfig::GLIB)
add_dependencies(test_explore search_explore_guest)
target_compile_definitions(test_explore PRIVATE GUEST="$<TARGET_FILE:search_explore_guest>"
  PLATFORM="${PROJECT_SOURCE_DIR}/tests/engine/hosts.xml")
