find_package(nlohmann_json 3.11 REQUIRED)

moorea_add_conformance_test(engine DEVICES gpu SIMD
  SOURCES execution_test.cpp instructions_test.cpp memory_test.cpp observers_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)

foreach(processor gfx600 gfx803 gfx1030)
  add_test(NAME engine.${processor} COMMAND engine_test "[portable]")
  set_tests_properties(engine.${processor} PROPERTIES LABELS gpu ENVIRONMENT "TEST_DEVICE=gpu;MOOREA_DEVICES=${processor}")
endforeach()
