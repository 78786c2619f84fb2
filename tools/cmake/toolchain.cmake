# Builds a CMake project's programs as guests:
#   cmake -S . -B simulated --toolchain PREFIX/lib/a5des/toolchain.cmake
# Guests also run natively, so this is no cross build, and try_run works.
get_filename_component(a5des_BIN "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${a5des_BIN}/a5des-cc")
set(CMAKE_CXX_COMPILER "${a5des_BIN}/a5des-c++")
set(CMAKE_ASM_COMPILER "${a5des_BIN}/a5des-cc")

# -DA5DES_SWEEP=ON makes the project's tests into sweeps. In place of ON, it may hold their options.
include("${CMAKE_CURRENT_LIST_DIR}/ctest/SweepTests.cmake")
if(A5DES_SWEEP MATCHES "^-")
  separate_arguments(a5des_OPTIONS UNIX_COMMAND "${A5DES_SWEEP}")
  a5des_sweep_tests(${a5des_OPTIONS})
elseif(A5DES_SWEEP)
  a5des_sweep_tests()
endif()
