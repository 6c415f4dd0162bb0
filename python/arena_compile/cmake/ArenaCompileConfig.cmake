# arena_add_model(<target> <file.tflite>
#                 [NAME <name>] [CPU <cpu>] [TRIPLE <triple>] [EMIT object|c]
#                 [BUDGET <size>] [TIERS <name:size>...] [FLAGS <flag>...])
#
# Compiles a model into a target, whose sources can then include "<name>.h".
# Call it in the folder that made the target. ARENA_COMPILE is the command.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

function(arena_add_model target model)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;CPU;TRIPLE;EMIT;BUDGET" "TIERS;FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "arena_add_model: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT (arg_CPU OR arg_TRIPLE OR arg_EMIT STREQUAL "c"))
    message(FATAL_ERROR "arena_add_model: a cross build needs CPU, TRIPLE or EMIT c")
  endif()
  if(NOT ARENA_COMPILE)
    # This file is in the environment's share/, or in its site-packages/.
    set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    find_program(ARENA_COMPILE arena-compile REQUIRED NO_CMAKE_FIND_ROOT_PATH
      HINTS "${here}/../../../bin" "${here}/../../../../../bin")
  endif()

  cmake_path(ABSOLUTE_PATH model)
  if(NOT DEFINED arg_NAME)
    # As the command would name it.
    cmake_path(GET model STEM LAST_ONLY stem)
    string(REGEX MATCHALL "[A-Za-z0-9]+" words "${stem}")
    if(NOT words MATCHES "^[A-Za-z]")
      list(PREPEND words model)
    endif()
    list(JOIN words _ arg_NAME)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-models")
  set(suffix o)
  if(arg_EMIT STREQUAL "c")
    set(suffix c)
  endif()
  set(files "${folder}/${arg_NAME}.h" "${folder}/${arg_NAME}.${suffix}")
  list(TRANSFORM arg_TIERS PREPEND --tier=)
  set(keywords NAME CPU TRIPLE EMIT BUDGET)
  set(flags name cpu target emit budget)
  foreach(keyword flag IN ZIP_LISTS keywords flags)
    if(DEFINED arg_${keyword})
      list(APPEND arg_FLAGS "--${flag}=${arg_${keyword}}")
    endif()
  endforeach()

  list(GET ARENA_COMPILE 0 program)
  add_custom_command(OUTPUT ${files}
    COMMAND ${ARENA_COMPILE} "${model}" "--output=${folder}" ${arg_TIERS} ${arg_FLAGS}
    DEPENDS "${model}" "${program}"
    COMMENT "Compiling the model ${arg_NAME}"
    VERBATIM)
  target_sources(${target} PRIVATE ${files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()
