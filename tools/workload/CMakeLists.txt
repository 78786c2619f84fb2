# The core's dependency rules are compiled in, so that graphs are derived by the runtime's own code.
file(GLOB sources CONFIGURE_DEPENDS *.c import/*.c)
add_library(a5des_workload STATIC ${sources}
  ${PROJECT_SOURCE_DIR}/model/core/tensor.c ${PROJECT_SOURCE_DIR}/model/core/tensormap.c)
target_link_libraries(a5des_workload PUBLIC a5des_xml PkgConfig::JANSSON PRIVATE PkgConfig::ZLIB)
