a5des_add_guest(engine_litmus_guest litmus.so guest.c)
a5des_unit_test(test_litmus SOURCES test_litmus.c every_run.c generate.c machines.c rc11.c
  LIBRARIES a5des_engine a5des_guest a5des_search PkgConfig::GLIB)
add_dependencies(test_litmus engine_litmus_guest)
target_compile_definitions(test_litmus PRIVATE
  GUEST="$<TARGET_FILE:engine_litmus_guest>" PLATFORM="${CMAKE_CURRENT_SOURCE_DIR}/../hosts.xml")
