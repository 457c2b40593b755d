set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(fuzz-fixture EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/words.c)
target_compile_options(fuzz-fixture PRIVATE -g -fno-sanitize=all)
target_link_options(fuzz-fixture PRIVATE -fno-sanitize=all)

add_library(harness OBJECT EXCLUDE_FROM_ALL harness.c folders.c innards.c)
target_link_libraries(harness PUBLIC commands)
target_compile_definitions(harness PUBLIC SAMPLES="${PROJECT_SOURCE_DIR}/tests/samples" SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds"
                                          FIXTURE="$<TARGET_FILE:fuzz-fixture>")
add_dependencies(harness fuzz-fixture)

# Without sanitizers they are here only so that the linters know how to compile them.
file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(fuzz-${name} ${source})
    target_link_libraries(fuzz-${name} PRIVATE harness commands hand_over mapping -fsanitize=fuzzer -Wl,--wrap=map_file_decode)
    if(FOOTPATH_SANITIZE)
        # A search takes another course on each machine, so the test only replays seeds and findings. scripts/fuzz searches.
        file(GLOB findings CONFIGURE_DEPENDS findings/${name})
        add_test(NAME fuzz-${name} COMMAND fuzz-${name} -runs=0 -timeout=20 -close_fd_mask=3 ${findings} ${CMAKE_CURRENT_BINARY_DIR}/none)
        set_tests_properties(fuzz-${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc)
    else()
        set_target_properties(fuzz-${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endforeach()
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/none)
