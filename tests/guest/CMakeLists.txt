# Guests for tests/transcripts/guest-*.t.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp files/*.c files/*.cpp)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  a5des_add_guest(guest_test_${name} ${name}.so ${program})
  target_compile_options(guest_test_${name} PRIVATE -O1)
  set_target_properties(guest_test_${name} PROPERTIES CXX_STANDARD 20)
endforeach()
add_executable(without_sockets without_sockets.c)
set_target_properties(without_sockets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

a5des_unit_test(test_guest_file SOURCES test_file.c LIBRARIES a5des_guest PkgConfig::GLIB)
target_compile_definitions(test_guest_file PRIVATE GUEST_FILE="$<TARGET_FILE:guest_test_faults>")
add_dependencies(test_guest_file guest_test_faults)
