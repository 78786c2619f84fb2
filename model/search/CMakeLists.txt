file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(a5des_search STATIC ${sources})
target_link_libraries(a5des_search PUBLIC a5des_engine PkgConfig::GLIB PRIVATE PkgConfig::ZLIB m)
