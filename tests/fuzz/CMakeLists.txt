# With -DA5DES_FUZZ=ON, clang and the sanitizers' flags, each target is a libFuzzer program: see
# tools/long/fuzz. Otherwise it is a test that runs the fuzzer's first inputs once, so that the
# targets keep compiling.
option(A5DES_FUZZ "Link the fuzz targets with libFuzzer" OFF)

foreach(name values scenario platform replay traces)
  add_executable(fuzz_${name} fuzz_${name}.c)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(fuzz_${name} PRIVATE a5des_commands)
  if(A5DES_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE run_inputs.c)
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
  endif()
endforeach()
