pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(a5des_guest STATIC ${sources})
target_link_libraries(a5des_guest PUBLIC a5des_engine
  PRIVATE PkgConfig::GLIB PkgConfig::LIBELF ${CMAKE_DL_LIBS})
