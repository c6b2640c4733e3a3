moorea_add_conformance_test(host SOURCES
  library_test.cpp
  process_test.cpp
  soak_test.cpp
  threads_test.cpp)
