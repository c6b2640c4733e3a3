moorea_add_conformance_test(api SOURCES
  bad_input_test.cpp
  buffer_test.cpp
  event_test.cpp
  image_test.cpp
  offline_test.cpp
  optional_test.cpp
  program_test.cpp)
