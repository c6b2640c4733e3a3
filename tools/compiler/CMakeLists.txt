add_executable(moorea-compiler actions.cpp main.cpp server.cpp)
target_link_libraries(moorea-compiler PRIVATE moorea_codegen_amdgpu moorea_codegen_cpu moorea_codegen_nvptx
                                              moorea_spirv Threads::Threads)
set_target_properties(moorea-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MOOREA_PRIVATE_BUILD_DIR}
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
if(MOOREA_STATIC_LLVM)
  moorea_link_llvm_statically(moorea-compiler)
endif()
install(TARGETS moorea-compiler DESTINATION ${MOOREA_PRIVATE_DIR})
