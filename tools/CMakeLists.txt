add_subdirectory(compiler)
add_subdirectory(cli)

# These are applications, which reach a driver through the ICD loader.
add_subdirectory(example)
add_subdirectory(yardstick)
