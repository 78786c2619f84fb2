# Tests that run the command: transcripts, the manual's console blocks, and every scenario's rows.
set(timeout_seconds 600)

function(add_transcript name file)
  add_test(NAME ${name}
    COMMAND ${PROJECT_SOURCE_DIR}/tests/run-transcript --build ${PROJECT_BINARY_DIR} ${file})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 80 TIMEOUT ${timeout_seconds})
endfunction()

file(GLOB transcripts CONFIGURE_DEPENDS *.t)
foreach(file ${transcripts})
  cmake_path(GET file STEM name)
  add_transcript(transcript/${name} ${file})
endforeach()

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page README.md ${pages})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${page})
    add_transcript(${page} ${PROJECT_SOURCE_DIR}/${page})
  endif()
endforeach()

file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/scenarios/*.xml)
foreach(scenario ${scenarios})
  add_test(NAME ${scenario} COMMAND ${PROJECT_BINARY_DIR}/bin/a5des check ${scenario}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${scenario} PROPERTIES TIMEOUT ${timeout_seconds}
    ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache)
endforeach()
