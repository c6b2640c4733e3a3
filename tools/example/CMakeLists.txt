add_executable(moorea-example example.cpp)
target_link_libraries(moorea-example PRIVATE OpenCL::OpenCL)
set_target_properties(moorea-example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
