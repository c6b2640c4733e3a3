# The builtin library: an archive of bitcode for each family of targets, from the same sources.
set(flavours amdgcn r600 portable)
set(flags_amdgcn --target=amdgcn-amd-amdhsa -Xclang -mcode-object-version=none)
set(flags_r600 --target=r600--)
set(flags_portable --target=nvptx64--)
set(lacking_r600 "double|group_|generic|math_half|_half.bc|image|printf|atomic_u?long")
# The library's accuracy rests on the exact operations written, and it is inlined under either denormal mode.
set(flags
    -x cl -cl-std=CL3.0 -nogpulib -Xclang -cl-ext=+all,-__opencl_c_pipes,-__opencl_c_device_enqueue
    -O1 -ffp-contract=off -fdenormal-fp-math=dynamic -fwrapv -fno-strict-aliasing
    -D__opencl_c_named_address_space_builtins -fno-builtin -fno-ident -Wall -Wimplicit-float-conversion -Wno-implicit-int-float-conversion $<$<BOOL:${MOOREA_WERROR}>:-Werror>
    -I${PROJECT_SOURCE_DIR})

# add_builtins(SOURCES name... [TYPES type...] [INEXACT] [BRANCHING] [CONVERGENT]): archive members, one for each source and type.
# Division and square roots are correctly rounded, except in INEXACT sources.
# Conditions become selects, except in BRANCHING sources and where they are marked as rare.
# Work-items may depend on each other only in CONVERGENT sources.
function(add_builtins)
  cmake_parse_arguments(PARSE_ARGV 0 the "INEXACT;BRANCHING;CONVERGENT" "" "SOURCES;TYPES")
  if(NOT the_TYPES)
    set(the_TYPES void)
  endif()
  if(NOT the_INEXACT)
    list(APPEND flags -cl-fp32-correctly-rounded-divide-sqrt)
  endif()
  if(NOT the_CONVERGENT)
    list(APPEND flags -Xclang -fno-convergent-functions)
  endif()
  if(NOT the_BRANCHING)
    list(APPEND flags -mllvm -two-entry-phi-node-folding-threshold=24 -mllvm -phi-node-folding-threshold=24 -mllvm
         -max-speculation-depth=24 -mllvm -bonus-inst-threshold=12)
  endif()
  foreach(flavour ${flavours})
    foreach(source ${the_SOURCES})
      foreach(type ${the_TYPES})
        string(REPLACE / _ member ${flavour}_${source}_${type}.bc)
        if(lacking_${flavour} AND member MATCHES "${lacking_${flavour}}")
          continue()
        endif()
        add_custom_command(
          OUTPUT ${member}
          COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang ${flags_${flavour}} ${flags} -DT=${type} -emit-llvm -c -MD -MF
                  ${member}.d ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cl -o ${member}
          DEPENDS ${source}.cl
          DEPFILE ${member}.d
          VERBATIM)
        list(APPEND members_${flavour} ${member})
      endforeach()
    endforeach()
    set(members_${flavour} ${members_${flavour}} PARENT_SCOPE)
  endforeach()
endfunction()

set(integers char uchar short ushort int uint long ulong)
set(reals float double)

# Callers come before what they call, since members are linked in this order and each is then opened only once.
add_builtins(SOURCES image/half image/read image/write image/query BRANCHING)
add_builtins(SOURCES group/work_group TYPES int uint long ulong half ${reals} BRANCHING CONVERGENT)
add_builtins(SOURCES group/sub_group TYPES ${integers} half ${reals} BRANCHING CONVERGENT)
add_builtins(SOURCES group/lanes CONVERGENT)
add_builtins(SOURCES amd_media integer_dot math/half)
add_builtins(SOURCES math/special math/geometry math/power math/trigonometry TYPES ${reals})
add_builtins(SOURCES math/native TYPES float INEXACT)
add_builtins(SOURCES math/exponential math/logarithm math/inverse_trigonometry math/remainder math/basic half_storage
             TYPES ${reals})
add_builtins(SOURCES math/square_root TYPES ${reals} INEXACT)
add_builtins(SOURCES atomic TYPES int uint long ulong ${reals})
add_builtins(SOURCES integer TYPES ${integers})
add_builtins(SOURCES conversion relational memory TYPES ${integers} half ${reals})
add_builtins(SOURCES half_conversion printf generic_pointer)
add_builtins(SOURCES synchronization CONVERGENT)
add_builtins(SOURCES work_item)

foreach(flavour ${flavours})
  set(archive ${MOOREA_PRIVATE_BUILD_DIR}/builtins-${flavour}.a)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${MOOREA_PRIVATE_BUILD_DIR}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-ar rcsD ${archive} ${members_${flavour}}
    DEPENDS ${members_${flavour}}
    VERBATIM)
  list(APPEND archives ${archive})
endforeach()
add_custom_target(moorea_builtins ALL DEPENDS ${archives})
install(FILES ${archives} DESTINATION ${MOOREA_PRIVATE_DIR})

add_library(moorea_builtin_library STATIC builtin_archive.cpp builtin_library.cpp elementwise.cpp)
target_link_libraries(moorea_builtin_library PUBLIC moorea_abi PRIVATE moorea_llvm)
add_dependencies(moorea_builtin_library moorea_builtins)
