# moorea_llvm: LLVM's headers and shared library, for the targets that make up the compiler process.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_library(moorea_llvm INTERFACE)
target_include_directories(moorea_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(moorea_llvm INTERFACE LLVM)
set_target_properties(moorea_llvm PROPERTIES INTERFACE_USES_LLVM ON COMPATIBLE_INTERFACE_BOOL USES_LLVM)
# Nearly all of a build's time is spent inside LLVM, so optimising our side further only slows our own build.
target_compile_options(moorea_llvm INTERFACE $<$<CONFIG:Release>:-O1>)
