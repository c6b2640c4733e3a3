option(MOOREA_TESTS "Build the tests" ON)
if(MOOREA_TESTS)
  enable_testing()
  find_package(Catch2 2.13 REQUIRED)
endif()

# moorea_add_test_program(NAME SOURCES file... LIBRARIES target...): a Catch2 program.
function(moorea_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} Catch2::Catch2WithMain)
  # Optimising Catch2's macros costs more than it saves.
  set_source_files_properties(${test_SOURCES} PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

# moorea_add_unit_test(NAME SOURCES file... LIBRARIES target...): a Catch2 program for the code beside it.
function(moorea_add_unit_test name)
  if(MOOREA_TESTS)
    moorea_add_test_program(${ARGV})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit)
  endif()
endfunction()
