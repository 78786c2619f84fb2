# a5des_unit_test(NAME SOURCES file... LIBRARIES target...): one cmocka program.
function(a5des_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE a5des_options PkgConfig::CMOCKA ${TEST_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area ${areas})
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
