foreach(name values files xml scenario expectation platform)
  a5des_unit_test(test_${name} SOURCES test_${name}.c LIBRARIES a5des_input)
  target_compile_definitions(test_${name} PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
endforeach()
