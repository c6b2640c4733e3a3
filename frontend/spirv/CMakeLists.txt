find_package(SPIRV-Tools REQUIRED)
find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp REQUIRED)
# Debian has no translator for LLVM 22. That of LLVM 15 runs as a program, and LLVM 22 reads the bitcode that it writes.
find_program(MOOREA_SPIRV_TRANSLATOR llvm-spirv-15 REQUIRED)

add_library(moorea_spirv STATIC builtin_shims.cpp module_import.cpp rewriting.cpp spirv_frontend.cpp spirv_module.cpp)
target_include_directories(moorea_spirv SYSTEM PRIVATE ${SPIRV_HEADERS_DIR})
target_compile_definitions(moorea_spirv PRIVATE MOOREA_SPIRV_TRANSLATOR="${MOOREA_SPIRV_TRANSLATOR}")
target_link_libraries(moorea_spirv PUBLIC moorea_frontend PRIVATE SPIRV-Tools-static)
