# The driver links no LLVM, so it learns LLVM's processors when it is built.
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc -mtriple=amdgcn -mcpu=help
                INPUT_FILE /dev/null OUTPUT_QUIET ERROR_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "Select the gfx[0-9a-f]+ processor" processors "${help}")
list(TRANSFORM processors REPLACE "Select the (.*) processor" "\"\\1\"")
list(REMOVE_DUPLICATES processors)
list(SORT processors COMPARE NATURAL)
list(JOIN processors "," processors)

add_library(moorea_offline_device STATIC offline_device.cpp)
target_compile_definitions(moorea_offline_device PRIVATE MOOREA_AMD_PROCESSORS=${processors})
target_link_libraries(moorea_offline_device PUBLIC moorea_host)
