# The build tree has the layout of an installed one. Links keep it in step with the sources.
set(share ${PROJECT_BINARY_DIR}/share/a5des)
file(MAKE_DIRECTORY ${share})
foreach(folder platforms scenarios tools/input/schema)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${share}/${name} SYMBOLIC)
endforeach()
