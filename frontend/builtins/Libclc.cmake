# Debian's libclc-22 conflicts with the libclc that Mesa needs, so it is unpacked here instead of being installed.
set(MOOREA_LIBCLC_DIR ${CMAKE_CURRENT_BINARY_DIR}/libclc/usr/lib/clc CACHE PATH "The folder of libclc 22's bitcode")

if(NOT EXISTS ${MOOREA_LIBCLC_DIR}/nvptx64--.bc)
  set(download ${CMAKE_CURRENT_BINARY_DIR}/libclc)
  file(MAKE_DIRECTORY ${download})
  execute_process(COMMAND apt-get -qq download libclc-22 WORKING_DIRECTORY ${download} ERROR_VARIABLE reason)
  file(GLOB package ${download}/libclc-22_*.deb)
  if(NOT package)
    message(FATAL_ERROR "Cannot download libclc-22. Run apt-get update, or set MOOREA_LIBCLC_DIR.\n${reason}")
  endif()
  execute_process(COMMAND dpkg-deb -x ${package} ${download} COMMAND_ERROR_IS_FATAL ANY)
endif()
