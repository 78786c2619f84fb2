# CANN's compiler for the control CPUs.
include(${CMAKE_CURRENT_LIST_DIR}/cann.cmake)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER ${ASCEND_HOME_PATH}/tools/hcc/bin/aarch64-target-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${ASCEND_HOME_PATH}/tools/hcc/bin/aarch64-target-linux-gnu-g++)
