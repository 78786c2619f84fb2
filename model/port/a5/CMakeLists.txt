# The device's programs, a project of their own:
#   cmake -S model/port/a5 -B build-aicpu --toolchain toolchains/cann-aicpu.cmake
#   cmake -S model/port/a5 -B build-aicore --toolchain toolchains/cann-aicore.cmake
cmake_minimum_required(VERSION 3.25)
project(a5des_device LANGUAGES NONE)

cmake_path(SET model NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)

function(add_aicpu_library)
  file(GLOB core CONFIGURE_DEPENDS ${model}/core/*.c)
  list(FILTER core EXCLUDE REGEX "/aicore\\.c$")
  add_compile_options(-std=c11 -O2 -ffreestanding -fno-stack-protector -fPIC
    -Wall -Wextra -Wconversion -Wshadow)
  # Since version 10, GCC otherwise calls into libgcc for each atomic update.
  if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
    add_compile_options(-mno-outline-atomics)
  endif()
  include_directories(${model})
  add_library(a5des-core STATIC ${core})
  add_library(a5des-port STATIC aicpu.c no_trace.c)
  add_library(a5des-aicpu SHARED load.c
    $<TARGET_OBJECTS:a5des-core> $<TARGET_OBJECTS:a5des-port>)
  target_compile_definitions(a5des-aicpu PRIVATE _GNU_SOURCE)
  target_link_libraries(a5des-aicpu PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(a5des-aicpu PRIVATE -Wl,--no-undefined)
endfunction()

function(add_aicore_program)
  file(GLOB headers CONFIGURE_DEPENDS ${model}/core/*.h ${model}/port/*.h *.h)
  foreach(kind cube vec)
    add_custom_command(OUTPUT ${kind}.o
      COMMAND ${A5_CCE_COMPILER} -c -x cce -std=c++17 -O3 --cce-aicore-only
              --cce-aicore-arch=dav-c310-${kind}
              -mllvm -cce-aicore-stack-size=0x8000 -mllvm -cce-aicore-function-stack-size=0x8000
              -mllvm -cce-aicore-record-overflow=false -mllvm -cce-aicore-addr-transform
              -mllvm -cce-aicore-dcci-insert-for-scalar=false
              -I${model} ${CMAKE_CURRENT_SOURCE_DIR}/aicore.cce -o ${kind}.o
      DEPENDS aicore.cce ${model}/core/aicore.c ${headers} VERBATIM)
  endforeach()
  add_custom_command(OUTPUT a5des-aicore.elf
    COMMAND ${A5_CCE_LINKER} -m aicorelinux -Ttext=0 -static -n cube.o vec.o -o a5des-aicore.elf
    DEPENDS cube.o vec.o VERBATIM)
  add_custom_target(a5des-aicore ALL DEPENDS a5des-aicore.elf)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aicore")
  add_aicore_program()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  enable_language(C)
  add_aicpu_library()
else()
  message(FATAL_ERROR "Give --toolchain with a file of ${CMAKE_CURRENT_SOURCE_DIR}/toolchains")
endif()
