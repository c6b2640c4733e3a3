find_package(nlohmann_json 3.11 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(moorea_abi STATIC binary_format.cpp channel.cpp digest.cpp elf_file.cpp elf_writer.cpp features.cpp
                              file.cpp printf_syntax.cpp serialization.cpp)
target_include_directories(moorea_abi SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(moorea_abi PRIVATE nlohmann_json::nlohmann_json)

moorea_add_unit_test(binary_format_test SOURCES binary_format_test.cpp LIBRARIES moorea_abi)
