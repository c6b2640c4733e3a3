add_library(moorea_fuzz_targets STATIC parsers.cpp)
target_link_libraries(moorea_fuzz_targets PUBLIC moorea_abi
                      PRIVATE moorea_build_options moorea_compiler_client moorea_devices moorea_host moorea_printf)

moorea_add_conformance_test(parsers DEVICES cpu SOURCES parsers_test.cpp LIBRARIES moorea_fuzz_targets)

add_library(moorea_fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(moorea_fuzzer_entry PUBLIC moorea_fuzz_targets)
if(MOOREA_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE moorea_fuzzer_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -static-libsan)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/conformance)
  add_dependencies(fuzzer moorea_driver)
endif()
