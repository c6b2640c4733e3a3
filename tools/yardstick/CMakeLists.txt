add_executable(yardstick api.cpp commands.cpp data.cpp device.cpp expression.cpp main.cpp probes.cpp run.cpp workload.cpp)
target_link_libraries(yardstick PRIVATE OpenCL::OpenCL Threads::Threads)
# A driver that ships a newer libstdc++, as Intel's does, vanishes from a process that has loaded the system's.
target_link_options(yardstick PRIVATE -static-libstdc++)
set_target_properties(yardstick PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
