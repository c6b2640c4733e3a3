add_library(moorea_printf STATIC printf_formatter.cpp)
target_link_libraries(moorea_printf PUBLIC moorea_abi)

add_library(moorea_compiler_client STATIC compiler_client.cpp compiler_process.cpp program_cache.cpp)
target_link_libraries(moorea_compiler_client PUBLIC moorea_abi PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(moorea_compiler_client PRIVATE MOOREA_PRIVATE_DIR="${MOOREA_PRIVATE_DIR}")

moorea_add_unit_test(compiler_client_test SOURCES printf_formatter_test.cpp program_cache_test.cpp
                     LIBRARIES moorea_printf moorea_compiler_client)
