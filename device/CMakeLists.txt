add_subdirectory(abi)
add_subdirectory(host)
add_subdirectory(engine)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(offline)
add_subdirectory(rocr)

add_library(moorea_devices STATIC registry.cpp)
target_link_libraries(moorea_devices PUBLIC moorea_cpu_device moorea_cuda_device moorea_engine moorea_offline_device
                      moorea_rocr_device)
