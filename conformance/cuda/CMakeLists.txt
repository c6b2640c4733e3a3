moorea_add_conformance_test(cuda DEVICES gpu SOURCES card_test.cpp ptx_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
add_dependencies(cuda_test moorea_cli)

# The cases that need a card are hidden from the run above. This one reports them as skipped where there is none.
add_test(NAME cuda.card COMMAND cuda_test "[card]")
set_tests_properties(cuda.card PROPERTIES LABELS card ENVIRONMENT MOOREA_DEVICES=nvidia SKIP_REGULAR_EXPRESSION
                                          "there is no NVIDIA card")
