# An object library, since a static one would leave out environment.cpp, which nothing calls.
add_library(moorea_test_support OBJECT checks.cpp environment.cpp process.cpp session.cpp)
target_link_libraries(moorea_test_support PUBLIC OpenCL::OpenCL Catch2::Catch2 Threads::Threads)
target_compile_options(moorea_test_support PRIVATE -O0)
target_compile_definitions(moorea_test_support PRIVATE LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
