# find_package(Cleave) gives cleave_split and cleave_check. See docs/cmake.md.
#
# A split target is an ordinary one whose link command runs behind `cleave split`. What that needs
# is set when the project has been read to its end, so the call may stand anywhere. These files go
# in CMakeFiles/Cleave, where cleave and the install script read them:
#
#     TARGET.split         says that the target is split
#     TARGET.file.CONFIG   the path of its library
#     folders              each build folder, and on the next line its source folder

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(Cleave_FOUND FALSE)
  set(Cleave_NOT_FOUND_MESSAGE "Cleave needs CMake 3.21 or later, and this is ${CMAKE_VERSION}.")
  return()
endif()
cmake_policy(VERSION 3.21...3.25)

# The prefix is where cleave was installed, or where it was built.
get_filename_component(_cleave_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_program(Cleave_EXECUTABLE cleave PATHS "${_cleave_prefix}/bin" "${_cleave_prefix}"
             NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
if(NOT Cleave_EXECUTABLE)
  set(Cleave_FOUND FALSE)
  set(Cleave_NOT_FOUND_MESSAGE "There is no cleave in ${_cleave_prefix}/bin. Set Cleave_EXECUTABLE.")
  return()
endif()
unset(_cleave_prefix)
set_property(GLOBAL PROPERTY _CLEAVE_EXECUTABLE "${Cleave_EXECUTABLE}")

option(CLEAVE_SPLIT "Split the libraries that cleave_split names" ON)

include("${CMAKE_CURRENT_LIST_DIR}/CleaveSplit.cmake")

# cleave_check([FLAG...])
function(cleave_check)
  get_property(is_added GLOBAL PROPERTY _CLEAVE_CHECK_FLAGS SET)
  get_property(flags GLOBAL PROPERTY _CLEAVE_CHECK_FLAGS)
  set_property(GLOBAL PROPERTY _CLEAVE_CHECK_FLAGS "${flags};${ARGN}")
  if(NOT is_added)
    # The check is of the whole build, so `ctest` must find it at the top.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL enable_testing)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _cleave_add_test)
  endif()
endfunction()

function(_cleave_add_test)
  get_property(cleave GLOBAL PROPERTY _CLEAVE_EXECUTABLE)
  get_property(flags GLOBAL PROPERTY _CLEAVE_CHECK_FLAGS)
  add_test(NAME cleave_check COMMAND "${cleave}" check --cmake "${CMAKE_BINARY_DIR}" ${flags}
           WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
  # It may have CMake generate the build again.
  set_tests_properties(cleave_check PROPERTIES RUN_SERIAL ON)
endfunction()
