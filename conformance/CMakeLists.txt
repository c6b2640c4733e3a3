# Tests that reach the driver as an application does, through the system's ICD loader.
add_subdirectory(support)

# moorea_add_conformance_test(NAME SOURCES file... [LIBRARIES target...] [DEVICES cpu|gpu...] [SIMD])
#
# Builds conformance/NAME_test and runs it once on each of DEVICES (default: both). A test case tagged [cpu] or [gpu]
# runs on that device alone, and one tagged [once] on the first alone. With SIMD, the cases tagged [kernel] run again
# with each narrower instruction set.
function(moorea_add_conformance_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test SIMD "" "SOURCES;LIBRARIES;DEVICES")
  set(program ${name}_test)
  moorea_add_test_program(${program} SOURCES ${test_SOURCES} LIBRARIES moorea_test_support ${test_LIBRARIES})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/conformance)
  add_dependencies(${program} moorea_driver)

  if(NOT test_DEVICES)
    set(test_DEVICES cpu gpu)
  endif()
  set(not_for_cpu "~[gpu]")
  set(not_for_gpu "~[cpu]")
  set(already_run "")
  foreach(device IN LISTS test_DEVICES)
    set(filter "~[.]${not_for_${device}}")
    add_test(NAME ${name}.${device} COMMAND ${program} "${filter}${already_run}")
    set_tests_properties(${name}.${device} PROPERTIES LABELS ${device} ENVIRONMENT TEST_DEVICE=${device})
    set(already_run "~[once]")
    if(test_SIMD)
      foreach(level avx2 baseline)
        add_test(NAME ${name}.${device}.${level} COMMAND ${program} "[kernel]${filter}")
        set_tests_properties(${name}.${device}.${level} PROPERTIES LABELS "${device};simd"
                             ENVIRONMENT "TEST_DEVICE=${device};MOOREA_SIMD=${level}")
      endforeach()
    endif()
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
