find_package(nlohmann_json 3.11 REQUIRED)

moorea_add_conformance_test(engine DEVICES gpu SIMD
  SOURCES execution_test.cpp instructions_test.cpp memory_test.cpp observers_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
