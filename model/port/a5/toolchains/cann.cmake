# What the two CANN toolchain files share. Neither has been tried with a real CANN installation.
if(NOT ASCEND_HOME_PATH)
  set(ASCEND_HOME_PATH "$ENV{ASCEND_HOME_PATH}" CACHE PATH "The CANN toolkit's folder")
endif()
if(NOT IS_DIRECTORY "${ASCEND_HOME_PATH}")
  message(FATAL_ERROR "Set ASCEND_HOME_PATH to the CANN toolkit's folder")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ASCEND_HOME_PATH)
