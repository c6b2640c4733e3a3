# The builtin library: one archive of bitcode for AMD targets and one for all others, from the same sources.
include(Libclc.cmake)

set(sources work_item synchronization printf)

set(flags_amdgcn --target=amdgcn-amd-amdhsa -nogpulib -Xclang -mcode-object-version=none)
set(flags_portable --target=nvptx64-- -nogpulib)
set(libclc_amdgcn amdgcn-amd-amdhsa.bc)
set(libclc_portable nvptx64--.bc)
# The library's accuracy rests on the exact operations written, and it is inlined under either denormal mode.
set(flags -x cl -cl-std=CL3.0 -Xclang -cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue
          -O1 -ffp-contract=off -fdenormal-fp-math=dynamic -Xclang -fno-convergent-functions -fno-ident
          -fno-strict-aliasing -Wall -Wno-unused-function $<$<BOOL:${MOOREA_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR})

foreach(flavour amdgcn portable)
  set(members)
  foreach(source ${sources})
    string(REPLACE / _ member ${flavour}_${source}.bc)
    add_custom_command(
      OUTPUT ${member}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang ${flags_${flavour}} ${flags} -emit-llvm -c -MD -MF ${member}.d
              ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cl -o ${member}
      DEPENDS ${source}.cl
      DEPFILE ${member}.d
      VERBATIM)
    list(APPEND members ${member})
  endforeach()
  list(APPEND members ${MOOREA_LIBCLC_DIR}/${libclc_${flavour}})

  set(archive ${MOOREA_PRIVATE_BUILD_DIR}/builtins-${flavour}.a)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${MOOREA_PRIVATE_BUILD_DIR}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-ar rcsD ${archive} ${members}
    DEPENDS ${members}
    VERBATIM)
  list(APPEND archives ${archive})
endforeach()
add_custom_target(moorea_builtins ALL DEPENDS ${archives})
install(FILES ${archives} DESTINATION ${MOOREA_PRIVATE_DIR})

add_library(moorea_builtin_library STATIC builtin_archive.cpp builtin_library.cpp elementwise.cpp)
target_link_libraries(moorea_builtin_library PUBLIC moorea_abi PRIVATE moorea_llvm)
add_dependencies(moorea_builtin_library moorea_builtins)
