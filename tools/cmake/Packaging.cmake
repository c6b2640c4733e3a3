# What is installed besides the programs, and the Debian package.
set(MOOREA_VENDORS_DIR "" CACHE PATH "Where to install moorea.icd (default: chosen by the prefix)")
configure_file(${CMAKE_CURRENT_LIST_DIR}/Register.cmake.in Register.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/Register.cmake)

# moorea_install_compressed(FILE NAME DESTINATION): Debian wants manual pages and changelogs compressed.
function(moorea_install_compressed file name destination)
  set(compressed ${PROJECT_BINARY_DIR}/${name}.gz)
  execute_process(COMMAND gzip -9n INPUT_FILE ${PROJECT_SOURCE_DIR}/${file} OUTPUT_FILE ${compressed}
                  COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  install(FILES ${compressed} DESTINATION ${destination})
endfunction()

set(doc share/doc/moorea)
moorea_install_compressed(CHANGELOG.md changelog ${doc})
moorea_install_compressed(docs/moorea.1 moorea.1 share/man/man1)
install(FILES README.md DESTINATION ${doc})
install(DIRECTORY docs DESTINATION ${doc} FILES_MATCHING PATTERN *.md)
install(FILES LICENSE DESTINATION ${doc} RENAME copyright)

# The notices of the code that is compiled into ours.
foreach(package llvm-22-dev libclang-22-dev liblld-22-dev libxxhash-dev nlohmann-json3-dev libcli11-dev
                opencl-c-headers spirv-tools spirv-headers)
  string(REGEX REPLACE "-dev$" "" name ${package})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${doc}/licenses RENAME ${name} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME moorea)
set(CPACK_PACKAGE_CONTACT "The Moorea project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver with a CPU device and a software AMD GPU")
set(CPACK_PACKAGE_DESCRIPTION "Moorea is an OpenCL 3.0 driver for the system's ICD loader. It runs kernels as
vectorized native code on the CPU, or as real AMD GPU machine code in a
software GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1, llvm-spirv-15")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, libhsa-runtime64-1")
include(CPack)
