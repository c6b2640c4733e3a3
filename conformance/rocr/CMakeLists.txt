# A stand-in for libhsakmt, through which ROCr reaches the kernel. It presents a gfx900 whose queues feed the engine.
find_path(HSAKMT_INCLUDE_DIR hsakmt.h PATH_SUFFIXES hsakmt HINTS /opt/rocm/include REQUIRED)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/stand-in)

add_library(hsakmt_stand_in SHARED events.cpp memory.cpp packet_processor.cpp topology.cpp)
target_include_directories(hsakmt_stand_in SYSTEM PRIVATE ${HSAKMT_INCLUDE_DIR} ${HSA_INCLUDE_DIR})
target_link_libraries(hsakmt_stand_in PRIVATE moorea_engine)
target_link_options(hsakmt_stand_in PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(hsakmt_stand_in PRIVATE -O1)
set_target_properties(hsakmt_stand_in PROPERTIES OUTPUT_NAME hsakmt SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder})

moorea_add_test_program(rocr_test SOURCES rocr_test.cpp LIBRARIES moorea_test_support)
set_target_properties(rocr_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/conformance)
add_dependencies(rocr_test moorea_driver moorea_cli hsakmt_stand_in)

# ROCr is not instrumented, so the thread sanitizer cannot see how it orders things.
if(NOT MOOREA_SANITIZE MATCHES thread)
  set(environment "TEST_DEVICE=gpu;MOOREA_DEVICES=amd,cpu;LD_LIBRARY_PATH=${folder}")
  list(APPEND environment LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0)
  foreach(name rocr founding api builtins compiler host)
    add_test(NAME ${name}.rocr COMMAND ${name}_test "~[.]~[cpu]~[software]")
    set_tests_properties(${name}.rocr PROPERTIES LABELS rocr ENVIRONMENT "${environment}")
  endforeach()

  file(GLOB kernels ${PROJECT_SOURCE_DIR}/tools/yardstick/kernels/*.cl)
  set(run yardstick run --scale small --time 0 ${kernels})
  add_test(NAME yardstick.reference COMMAND ${run} --device cpu --save reference)
  add_test(NAME yardstick.rocr COMMAND ${run} --device gpu --check reference)
  set_tests_properties(yardstick.reference PROPERTIES FIXTURES_SETUP reference)
  set_tests_properties(yardstick.rocr PROPERTIES FIXTURES_REQUIRED reference)
  set_tests_properties(yardstick.reference yardstick.rocr PROPERTIES LABELS rocr ENVIRONMENT
    "${environment};OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;MOOREA_CACHE_DIR=${PROJECT_BINARY_DIR}/conformance/cache")
endif()
