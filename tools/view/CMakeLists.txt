pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET GLOBAL libgvc libcgraph)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(a5des_view STATIC ${sources})
target_include_directories(a5des_view PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(a5des_view
  PUBLIC a5des_options a5des_engine PkgConfig::GLIB PkgConfig::JANSSON
  PRIVATE a5des_support a5des_workload PkgConfig::GRAPHVIZ PkgConfig::LIBDW stdc++ m)
