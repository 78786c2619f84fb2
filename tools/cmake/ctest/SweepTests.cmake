# a5des_sweep_tests([OPTION...]) makes every CTest test whose program is a guest into a sweep, with
# these options of `a5des sweep`. Other tests, and so all of an ordinary build, stay as they are.
# It can be called anywhere in a project, and the last call's options count.
function(a5des_sweep_tests)
  if(CMAKE_VERSION VERSION_LESS 3.19)
    message(FATAL_ERROR "a5des_sweep_tests needs CMake 3.19 or later")
  endif()
  set(hook "${CMAKE_BINARY_DIR}/a5des-ctest.cmake")
  file(WRITE "${hook}"
    "set(a5des_OPTIONS [==[${ARGN}]==])\n"
    "set(a5des_RESULTS [==[${CMAKE_BINARY_DIR}/a5des-results]==])\n"
    "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hook.cmake]==])\n")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL a5des_hook_folder "${CMAKE_SOURCE_DIR}")
endfunction()

# CTest may be started in any folder. It must read the hook before the tests, and before the files
# in which a framework lists those that it has discovered.
function(a5des_hook_folder folder)
  get_property(files DIRECTORY "${folder}" PROPERTY TEST_INCLUDE_FILES)
  list(PREPEND files "${CMAKE_BINARY_DIR}/a5des-ctest.cmake")
  list(REMOVE_DUPLICATES files)
  set_property(DIRECTORY "${folder}" PROPERTY TEST_INCLUDE_FILES ${files})
  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    a5des_hook_folder("${child}")
  endforeach()
endfunction()
