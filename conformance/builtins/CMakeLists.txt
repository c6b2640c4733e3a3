moorea_add_conformance_test(builtins SIMD SOURCES accuracy.cpp group_test.cpp half_test.cpp image_test.cpp integer_test.cpp linking_test.cpp math_test.cpp vector_test.cpp)
