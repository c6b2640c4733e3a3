add_library(moorea_cuda_device STATIC card.cpp cuda_device.cpp cuda_module.cpp cuda_stream.cpp driver.cpp launches.cpp
                                      transfers.cpp)
target_link_libraries(moorea_cuda_device PUBLIC moorea_cpu_device moorea_host ${CMAKE_DL_LIBS})

moorea_add_unit_test(cuda_launches_test SOURCES launches_test.cpp LIBRARIES moorea_cuda_device)
