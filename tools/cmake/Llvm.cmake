# moorea_llvm and moorea_clang: the headers and libraries of LLVM and Clang, for the parts of the compiler process.
# A program links the shared libraries, unless moorea_link_llvm_statically() is called for it.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
option(MOOREA_STATIC_LLVM "Link LLVM into the compiler, which then starts several times as fast" ON)

set(links_shared $<NOT:$<BOOL:$<TARGET_PROPERTY:HAS_STATIC_LLVM>>>)

add_library(moorea_llvm INTERFACE)
target_include_directories(moorea_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(moorea_llvm INTERFACE $<${links_shared}:LLVM>)
set_target_properties(moorea_llvm PROPERTIES INTERFACE_USES_LLVM ON COMPATIBLE_INTERFACE_BOOL USES_LLVM)
# Nearly all of a build's time is spent inside LLVM, so optimising our side further only slows our own build.
target_compile_options(moorea_llvm INTERFACE $<$<CONFIG:Release>:-O1>)

add_library(moorea_clang INTERFACE)
target_link_libraries(moorea_clang INTERFACE $<${links_shared}:${CLANG_LIBRARY}> moorea_llvm)

# Every application's first build waits for the compiler to start, and most of that time went on relocating the shared
# libraries. LLD takes only what it needs from the archives, in any order.
function(moorea_link_llvm_statically program)
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libclang*.a)
  # LLD refers to every backend and to Polly, for link-time optimisation that is never run.
  set(unused _Z18getPollyPluginInfov)
  set(backends ${LLVM_TARGETS_TO_BUILD})
  list(REMOVE_ITEM backends AMDGPU NVPTX ${LLVM_NATIVE_ARCH})
  foreach(backend ${backends})
    list(FILTER archives EXCLUDE REGEX "/libLLVM${backend}(AsmParser|CodeGen|Desc|Info)\\.a$")
    foreach(part AsmParser AsmPrinter Target TargetInfo TargetMC)
      list(APPEND unused LLVMInitialize${backend}${part})
    endforeach()
  endforeach()
  list(TRANSFORM unused REPLACE "(.+)" "LINKER:--defsym=\\1=mooreaDoNothing")

  set_target_properties(${program} PROPERTIES HAS_STATIC_LLVM ON)
  target_link_libraries(${program} PRIVATE ${archives})
  target_link_options(${program} PRIVATE ${unused} -no-pie -static-libstdc++ -static-libgcc)
endfunction()
