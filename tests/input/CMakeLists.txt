foreach(name values files xml scenario expectation platform)
  a5des_unit_test(test_${name} SOURCES test_${name}.c LIBRARIES a5des_input)
  target_compile_definitions(test_${name} PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
endforeach()

add_executable(write_schema write_schema.c)
set_target_properties(write_schema PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(write_schema PRIVATE a5des_input)
