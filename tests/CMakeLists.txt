foreach(name graphs grammars unfoldings speculation formats capture)
    add_executable(test-${name} unit/${name}.c)
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test-${name} PRIVATE format capture analysis)
    target_compile_definitions(test-${name} PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
                                                    RECORDINGS="${PROJECT_SOURCE_DIR}/../shared/recordings")
    add_test(NAME unit-${name} COMMAND test-${name})
endforeach()

add_executable(single-step oracles/single_step.c)
add_executable(scramble oracles/scramble.c)
target_link_libraries(scramble PRIVATE format)
set_target_properties(single-step scramble PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(fuzz)

find_program(FOOTPATH_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
# The cost starts them first, and the other tests fill the gaps that they leave.
function(add_command_tests name)
    add_test(NAME ${name} COMMAND ${FOOTPATH_PYTHON} -B -m pytest -q -n 2 -p no:cacheprovider ${ARGN}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/commands)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "FOOTPATH_UNDER_TEST=$<TARGET_FILE:footpath>;G_SLICE=always-malloc"
                                            TIMEOUT 1800 COST 1000)
endfunction()

if(FOOTPATH_SANITIZE)
    add_command_tests(sanitized-commands test_data.py test_report.py test_where.py test_rebuilds.py test_cover.py
                      test_cover_in_ci.py test_costs.py test_spectra.py test_trace_data.py test_trace_command.py
                      test_perf_data.py test_agreement.py test_samples.py test_other_files.py)
else()
    add_command_tests(commands)
    add_test(NAME page COMMAND node --test ${CMAKE_CURRENT_SOURCE_DIR}/page/page.test.js)
    set_tests_properties(page PROPERTIES ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 600)
    add_test(NAME exact COMMAND ${FOOTPATH_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check-exact
                                --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_SOURCE_DIR}/exact)
    add_test(NAME exact-on-overlay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on-overlay ${FOOTPATH_PYTHON}
                                           ${CMAKE_CURRENT_SOURCE_DIR}/check-exact --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                                           ${CMAKE_CURRENT_SOURCE_DIR}/exact)
    set_tests_properties(exact-on-overlay PROPERTIES SKIP_RETURN_CODE 77)
    foreach(name source builds exports)
        add_test(NAME behaviour-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-behaviour
                                                --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_SOURCE_DIR}/behaviour/${name})
    endforeach()
    add_test(NAME csmith COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-csmith 12)
    # A trace leaves coroutines out.
    file(GLOB traced_cases exact/*)
    list(FILTER traced_cases EXCLUDE REGEX "/coroutines$")
    add_test(NAME exact-traced COMMAND ${FOOTPATH_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check-exact
                                       --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${traced_cases})
    set_tests_properties(exact-traced PROPERTIES ENVIRONMENT CHECK_EXACT_FLAGS=--footpath-mode=trace)
endif()

# Not built by default: it is here so that the linters know how to compile these.
add_library(programs OBJECT EXCLUDE_FROM_ALL ../bench/chase.c ../bench/loops.c ../bench/physics.cpp ../bench/spectrum.c ../bench/threads.c
                                             ../bench/correlated.c ../bench/pictures.c ../bench/json_case.c ../bench/lz4_case.c ../examples/words.c ../examples/fractal.c ../examples/brackets.c)
target_include_directories(programs SYSTEM PRIVATE /usr/include/kissfft /usr/include/cjson /usr/include/stb)
