# CANN's compiler for the AICores. CMake does not know its dialect, so no language is enabled.
include(${CMAKE_CURRENT_LIST_DIR}/cann.cmake)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR aicore)
set(A5_CCE_COMPILER ${ASCEND_HOME_PATH}/bin/ccec)
set(A5_CCE_LINKER ${ASCEND_HOME_PATH}/bin/ld.lld)
