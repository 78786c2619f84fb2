# cmake -DPATCH=FILE -DFILES=a,b -DFROM=CHECKOUT -DTO=FOLDER -P ApplyFault.cmake
# Leaves patched copies of the files in TO, or fails and leaves none.
string(REPLACE "," ";" files "${FILES}")
file(REMOVE_RECURSE ${TO})
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${TO}/${folder})
  if(EXISTS ${FROM}/${file})
    file(COPY_FILE ${FROM}/${file} ${TO}/${file})
  endif()
endforeach()

execute_process(
  COMMAND patch --strip=1 --fuzz=0 --forward --batch --no-backup-if-mismatch --input=${PATCH}
  WORKING_DIRECTORY ${TO} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT status EQUAL 0)
  file(REMOVE_RECURSE ${TO})
  message(FATAL_ERROR "${PATCH} no longer applies to the core (${status}):\n${output}")
endif()
