pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET GLOBAL libgvc libcgraph)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)

# a5des_add_tools_library(TARGET FOLDER...): all the C files under those folders.
function(a5des_add_tools_library target)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/a5des/main\\.c$")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC a5des_options PkgConfig::GLIB PkgConfig::JANSSON)
endfunction()

a5des_add_tools_library(a5des_support support)
target_link_libraries(a5des_support PRIVATE PkgConfig::LIBXML2)

add_subdirectory(cc)

# The core's dependency rules are compiled in, so that graphs are derived by the runtime's own code.
a5des_add_tools_library(a5des_workload workload)
target_sources(a5des_workload PRIVATE ../model/core/tensor.c ../model/core/tensormap.c)
target_link_libraries(a5des_workload PUBLIC a5des_support PRIVATE PkgConfig::YAJL PkgConfig::ZLIB)

a5des_add_tools_library(a5des_input input/platform input/scenario)
target_link_libraries(a5des_input
  PUBLIC a5des_support a5des_engine PRIVATE a5des_cc a5des_search a5des_workload)

a5des_add_tools_library(a5des_symbols symbols)
target_link_libraries(a5des_symbols PUBLIC a5des_support a5des_engine
  PRIVATE a5des_guest PkgConfig::LIBDW stdc++)

a5des_add_tools_library(a5des_commands session explain report draw html replay shrink sweep
  threshold a5des)
target_sources(a5des_commands PRIVATE html/assets.S)
set_source_files_properties(html/assets.S PROPERTIES
  COMPILE_OPTIONS -Wa,-I${CMAKE_CURRENT_SOURCE_DIR}/html
  OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/html/page.css;${CMAKE_CURRENT_SOURCE_DIR}/html/page.js")
target_compile_definitions(a5des_commands PRIVATE A5DES_VERSION="${PROJECT_VERSION}")
target_link_libraries(a5des_commands
  PUBLIC a5des_input a5des_workload a5des_symbols a5des_search a5des_guest a5des_cc
  PRIVATE PkgConfig::GRAPHVIZ PkgConfig::LIBDW PkgConfig::LIBXML2 m)
# Our own function names must not stand in for those of shared libraries: libgvc has an xml_string.
# A sanitizer's malloc is in a static library too, and must stay visible.
if(NOT A5DES_FUZZ)
  target_link_options(a5des_commands INTERFACE LINKER:--exclude-libs,ALL)
endif()

add_executable(a5des a5des/main.c)
target_link_libraries(a5des PRIVATE a5des_commands)
add_dependencies(a5des a5des-cc a5des-c++)

add_subdirectory(bench)
