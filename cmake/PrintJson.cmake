# Prints one top-level field of a JSON file, for scripts: cmake -DFILE=result.json -DKEY=metric -P PrintJson.cmake
file(READ ${FILE} content)
string(JSON value GET "${content}" ${KEY})
execute_process(COMMAND ${CMAKE_COMMAND} -E echo "${value}")
