moorea_add_conformance_test(compiler SOURCES compiler_process_test.cpp language_test.cpp linking_test.cpp printf_test.cpp
                                             spirv_test.cpp)
add_dependencies(compiler_test moorea_cli)

find_package(nlohmann_json 3.11 REQUIRED)
moorea_add_conformance_test(command DEVICES gpu SOURCES command_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(command_test moorea_cli)
