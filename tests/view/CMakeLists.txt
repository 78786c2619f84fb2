a5des_add_guest(guest_shapes shapes.so guests/shapes.cpp)
a5des_add_guest(guest_failures failures.so guests/failures.c)
a5des_add_guest(guest_shared_vector shared-vector.so guests/shared-vector.cpp)
a5des_add_guest(guest_never_notified never-notified.so guests/never-notified.cpp)

a5des_unit_test(test_symbols SOURCES test_symbols.c LIBRARIES a5des_symbols)
target_compile_definitions(test_symbols PRIVATE
  SHAPES_GUEST="$<TARGET_FILE:guest_shapes>"
  SHAPES_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/guests/shapes.cpp")
add_dependencies(test_symbols guest_shapes)

a5des_unit_test(test_outputs SOURCES test_outputs.c
  LIBRARIES PkgConfig::GLIB PkgConfig::GRAPHVIZ PkgConfig::JANSSON PkgConfig::LIBXML2)
target_compile_definitions(test_outputs PRIVATE
  A5DES_COMMAND="$<TARGET_FILE:a5des>" FAILURES_GUEST="$<TARGET_FILE:guest_failures>")
add_dependencies(test_outputs a5des guest_failures)
