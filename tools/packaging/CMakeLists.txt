# The build tree has the layout of an installed one. Links keep it in step with the sources.
set(share ${PROJECT_BINARY_DIR}/share/a5des)
if(IS_SYMLINK ${share}/schema)
  file(REMOVE ${share}/schema)
endif()
file(MAKE_DIRECTORY ${share}/schema)
foreach(folder platforms scenarios)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${share}/${folder} SYMBOLIC)
endforeach()

configure_file(../workload/workload.xsd ${share}/schema/workload.xsd COPYONLY)
add_executable(write_schema schema.c)
target_link_libraries(write_schema PRIVATE a5des_input)
set_target_properties(write_schema PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${share}/schema/scenario.xsd
  COMMAND write_schema > ${share}/schema/scenario.xsd DEPENDS write_schema)
add_custom_target(a5des_schema ALL DEPENDS ${share}/schema/scenario.xsd)

# The names that find_package(a5des) gives, for projects that use FetchContent instead.
add_library(a5des::core ALIAS a5des_core)
add_executable(a5des::a5des ALIAS a5des)

option(A5DES_INSTALL "Install a5des, and make its Debian package" ${PROJECT_IS_TOP_LEVEL})
if(NOT A5DES_INSTALL)
  return()
endif()

foreach(document man_page completion)
  add_executable(write_${document} ${document}.c)
  target_link_libraries(write_${document} PRIVATE a5des_commands)
  target_compile_definitions(write_${document} PRIVATE A5DES_VERSION="${PROJECT_VERSION}")
  set_target_properties(write_${document} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
add_custom_command(OUTPUT a5des.1 COMMAND write_man_page > a5des.1 DEPENDS write_man_page)
add_custom_command(OUTPUT a5des.bash
  COMMAND write_completion > a5des.bash
  COMMAND ${CMAKE_COMMAND} -E cat ${CMAKE_CURRENT_SOURCE_DIR}/completion.bash >> a5des.bash
  DEPENDS write_completion completion.bash)
add_custom_target(a5des_documents ALL DEPENDS a5des.1 a5des.bash)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(a5des-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(a5des-core.pc.in a5des-core.pc @ONLY)

# The command finds its files from its own path, so these folders are fixed, and any prefix does.
set(made ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS a5des a5des-cc a5des-c++ a5des-native DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/a5des DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/a5des DESTINATION include)
install(DIRECTORY ${share} DESTINATION share REGEX "/a5des/(platforms|scenarios|runtime/model)$" EXCLUDE)
install(DIRECTORY ../../model/core ../../model/host ../../model/port
  DESTINATION share/a5des/runtime/model)
install(DIRECTORY ../../platforms ../../scenarios DESTINATION share/a5des PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY ../../docs DESTINATION share/doc/a5des)
install(FILES ../../README.md DESTINATION share/doc/a5des OPTIONAL)
install(FILES ${made}/a5des.1 DESTINATION share/man/man1)
install(FILES ${made}/a5des.bash DESTINATION share/bash-completion/completions RENAME a5des)
install(FILES ${made}/a5des-core.pc DESTINATION lib/pkgconfig)
install(FILES a5des-config.cmake ${made}/a5des-config-version.cmake DESTINATION lib/cmake/a5des)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The a5des project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "deterministic simulator for flaky concurrency failures")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"a5des runs threaded C and C++ on a virtual machine whose every decision comes
from a seed. It sweeps seeds, replays the failing one exactly, and draws why it
failed. It includes a runtime core for the Ascend a5 accelerator.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `a5des cc` runs the compilers, also for the programs of the shipped scenarios. A user's own
# fault is applied with patch.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, g++, binutils, libc6-dev, patch")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libxml2-utils, parallel")
# Reports read the guests' debugging information, and --gdb reads the command's.
set(CPACK_STRIP_FILES OFF)
include(CPack)
