add_subdirectory(vectorizer)

add_library(moorea_codegen_cpu STATIC alias_scopes.cpp batches.cpp cpu_backend.cpp gang_choice.cpp gang_ids.cpp generic_pointers.cpp
            group_function.cpp
            idle_atomics.cpp item_function.cpp kernel_variants.cpp known_arguments.cpp prefetch.cpp retarget.cpp scalar_passes.cpp
            spin_waits.cpp streaming_stores.cpp tallies.cpp unrolling.cpp version_interior.cpp)
target_link_libraries(moorea_codegen_cpu PUBLIC moorea_codegen moorea_vectorizer)
