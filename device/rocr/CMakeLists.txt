# Only ROCr's headers are needed: the library is opened at run time, if it is there.
find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS /opt/rocm/include REQUIRED)

add_library(moorea_rocr_device STATIC card.cpp card_stream.cpp dispatcher.cpp rocr.cpp rocr_device.cpp)
target_include_directories(moorea_rocr_device SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
target_link_libraries(moorea_rocr_device PUBLIC moorea_host ${CMAKE_DL_LIBS})
