find_library(LLD_ELF_LIBRARY lldELF HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(LLD_COMMON_LIBRARY lldCommon HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(moorea_codegen STATIC codegen_passes.cpp diagnostics.cpp emission.cpp inspection.cpp line_table.cpp
                                  linking.cpp llvm_faults.cpp passes.cpp printf_lowering.cpp whole_program.cpp)
target_link_libraries(moorea_codegen PUBLIC moorea_abi moorea_frontend moorea_llvm
                      PRIVATE ${LLD_ELF_LIBRARY} ${LLD_COMMON_LIBRARY} z zstd)

add_subdirectory(amdgpu)
add_subdirectory(cpu)
add_subdirectory(nvptx)
