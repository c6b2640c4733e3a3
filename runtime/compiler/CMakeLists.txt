add_library(moorea_printf STATIC printf_formatter.cpp)
target_link_libraries(moorea_printf PUBLIC moorea_abi)

add_library(moorea_compiler_client STATIC compiler_client.cpp compiler_process.cpp program_cache.cpp)
target_link_libraries(moorea_compiler_client PUBLIC moorea_abi PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(moorea_compiler_client PRIVATE MOOREA_PRIVATE_DIR="${MOOREA_PRIVATE_DIR}")
