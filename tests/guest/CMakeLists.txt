# Guests for tests/transcripts/guest-*.t.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  a5des_add_guest(guest_test_${name} ${name}.so ${program})
  target_compile_options(guest_test_${name} PRIVATE -O1)
  set_target_properties(guest_test_${name} PROPERTIES CXX_STANDARD 20)
endforeach()
