find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(moorea_cli cache_command.cpp compile_command.cpp devices_command.cpp header_command.cpp input.cpp
                          inspect_command.cpp json_output.cpp main.cpp observe_commands.cpp observed_run.cpp
                          report.cpp terminal.cpp)
target_compile_definitions(moorea_cli PRIVATE MOOREA_VERSION="${PROJECT_VERSION}")
# The command only waits for the compiler and prints, so optimising it would only slow our own build.
target_compile_options(moorea_cli PRIVATE -O0)
target_link_libraries(moorea_cli PRIVATE moorea_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(moorea_cli PROPERTIES OUTPUT_NAME moorea RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(moorea_cli moorea-compiler moorea_icd)
install(TARGETS moorea_cli DESTINATION bin)
