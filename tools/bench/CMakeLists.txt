add_executable(native-launch EXCLUDE_FROM_ALL native_launch.c)
set_target_properties(native-launch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(native-launch PRIVATE a5des_input)
