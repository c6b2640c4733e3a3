add_library(moorea_codegen_amdgpu STATIC access_guards.cpp amdgpu_backend.cpp hsa_metadata.cpp occupancy.cpp
                                         processors.cpp r600_backend.cpp scalar_friendly.cpp)
target_link_libraries(moorea_codegen_amdgpu PUBLIC moorea_codegen)
