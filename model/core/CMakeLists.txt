# The core as a library for those who bring their own port. model/host builds the same sources into
# the runtime's guests and the native program.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(A5DES_CORE_SOURCES ${sources} PARENT_SCOPE)

add_library(a5des_core STATIC ${sources})
target_include_directories(a5des_core PUBLIC ${PROJECT_SOURCE_DIR}/model)
target_compile_options(a5des_core PRIVATE ${A5DES_WARNINGS} -ffreestanding)
set_target_properties(a5des_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  OUTPUT_NAME a5des-core ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/a5des)

set(headers core/adapter.h core/aicore.h core/error.h core/kernel.h core/launch.h core/orchestration.h
  core/tensor.h)
set(A5DES_CORE_HEADERS ${headers} PARENT_SCOPE)
foreach(header ${headers} port/port.h host/workload.h)
  configure_file(${PROJECT_SOURCE_DIR}/model/${header} ${PROJECT_BINARY_DIR}/include/a5des/${header}
    COPYONLY)
endforeach()
