# The reader of replay files stands alone, without the engine, so that it can be fuzzed.
set(reader_sources json.c recipe.c replay_file.c)
add_library(a5des_replay_file STATIC ${reader_sources})
target_include_directories(a5des_replay_file PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(a5des_replay_file PUBLIC a5des_support a5des_search PkgConfig::JANSSON)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources main.c ${reader_sources})
add_library(a5des_commands STATIC ${sources})
target_compile_definitions(a5des_commands PRIVATE A5DES_VERSION="${PROJECT_VERSION}")
target_link_libraries(a5des_commands
  PUBLIC a5des_replay_file a5des_input a5des_workload a5des_view a5des_guest a5des_cc
  PRIVATE PkgConfig::LIBXML2 m)

# Our own function names must not stand in for those of shared libraries: libgvc has an xml_string.
target_link_options(a5des_commands INTERFACE LINKER:--exclude-libs,ALL)

add_executable(a5des main.c)
target_link_libraries(a5des PRIVATE a5des_commands)
