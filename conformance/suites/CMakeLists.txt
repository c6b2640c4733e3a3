# piglit takes 2 GB, so its sample runs only where it is installed, as it is in CI.
find_program(PIGLIT piglit)
if(PIGLIT AND NOT MOOREA_SANITIZE)
  foreach(device cpu gpu)
    add_test(NAME piglit.${device}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/piglit.py --device ${device} --sample 50 --fresh
                     --vendors ${PROJECT_BINARY_DIR}/vendors --results ${CMAKE_CURRENT_BINARY_DIR})
    set_tests_properties(piglit.${device} PROPERTIES LABELS ${device})
  endforeach()
endif()
