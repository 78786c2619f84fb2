# find_package(a5des) gives:
#   a5des::a5des   the command
#   a5des::core    the runtime core, to be linked with an implementation of port/port.h
#   a5des_sweep_tests(), which makes the project's tests into sweeps
get_filename_component(a5des_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${a5des_PREFIX}/lib/a5des/ctest/SweepTests.cmake")

if(NOT TARGET a5des::core)
  add_executable(a5des::a5des IMPORTED)
  set_target_properties(a5des::a5des PROPERTIES IMPORTED_LOCATION "${a5des_PREFIX}/bin/a5des")

  add_library(a5des::core STATIC IMPORTED)
  set_target_properties(a5des::core PROPERTIES
    IMPORTED_LOCATION "${a5des_PREFIX}/lib/a5des/liba5des-core.a"
    INTERFACE_INCLUDE_DIRECTORIES "${a5des_PREFIX}/include/a5des")
endif()
