file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(a5des_support STATIC ${sources})
target_include_directories(a5des_support PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(a5des_support PUBLIC a5des_options PkgConfig::GLIB)
