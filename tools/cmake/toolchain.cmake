# Builds a CMake project's programs as guests:
#   cmake -S . -B simulated --toolchain PREFIX/lib/a5des/toolchain.cmake
# Guests also run natively, so this is no cross build, and try_run works.
get_filename_component(a5des_BIN "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)
set(CMAKE_C_COMPILER "${a5des_BIN}/a5des-cc")
set(CMAKE_CXX_COMPILER "${a5des_BIN}/a5des-c++")
set(CMAKE_ASM_COMPILER "${a5des_BIN}/a5des-cc")
