add_subdirectory(builtins)

# Clang's header of OpenCL types and macros goes inside the compiler, so that an installation needs none of Clang's files.
set(base_header ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${base_header})
file(READ ${base_header} base_header_text)
file(CONFIGURE OUTPUT opencl_base_header.inc CONTENT "R\"header(@base_header_text@)header\"" @ONLY)

add_library(moorea_build_options STATIC build_options.cpp)

add_library(moorea_frontend STATIC clang_frontend.cpp dialect.cpp language_rules.cpp object_linker.cpp
                                   probing_file_system.cpp record_layouts.cpp reflection.cpp)
target_include_directories(moorea_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(moorea_frontend PUBLIC moorea_abi moorea_build_options moorea_builtin_library moorea_llvm
                      PRIVATE moorea_clang)

add_subdirectory(spirv)

moorea_add_unit_test(build_options_test SOURCES build_options_test.cpp LIBRARIES moorea_build_options)
