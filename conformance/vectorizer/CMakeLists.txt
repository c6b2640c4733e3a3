moorea_add_conformance_test(vectorizer SIMD DEVICES cpu SOURCES random_kernel.cpp random_kernel_test.cpp)
