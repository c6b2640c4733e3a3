moorea_add_conformance_test(builtins SIMD SOURCES accuracy.cpp math_test.cpp)
