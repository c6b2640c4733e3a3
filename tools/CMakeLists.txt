add_subdirectory(compiler)
add_subdirectory(cli)
add_subdirectory(yardstick)
