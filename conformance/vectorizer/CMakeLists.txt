moorea_add_conformance_test(vectorizer SIMD DEVICES cpu
                            SOURCES division_test.cpp random_kernel.cpp random_kernel_test.cpp safety_test.cpp specialization_test.cpp)
