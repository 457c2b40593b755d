foreach(name graphs grammars unfoldings speculation formats phrases capture)
    add_executable(test-${name} unit/${name}.c)
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test-${name} PRIVATE format capture analysis)
    target_compile_definitions(test-${name} PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
                                                    RECORDINGS="${PROJECT_SOURCE_DIR}/../shared/recordings")
    add_test(NAME unit-${name} COMMAND test-${name})
    set_tests_properties(unit-${name} PROPERTIES LABELS quick)
endforeach()

target_link_libraries(test-phrases PRIVATE phrases_object)

add_executable(single-step oracles/single_step.c)
add_executable(scramble oracles/scramble.c)
target_link_libraries(scramble PRIVATE format)
set_target_properties(single-step scramble PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(fuzz)

find_program(FOOTPATH_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH) # Building needs none.
set(tests ${CMAKE_CURRENT_SOURCE_DIR})

# A test that runs the footpath and the wrappers in the folder `bin`. Its name ends in `suffix`.
function(add_product_test name)
    add_test(NAME ${name}${suffix} COMMAND ${ARGN} WORKING_DIRECTORY ${tests}/commands)
    set_tests_properties(${name}${suffix} PROPERTIES ENVIRONMENT "FOOTPATH_UNDER_TEST=${bin}/footpath;G_SLICE=always-malloc;${gcc}"
                                                     ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${bin}
                                                     TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()

# One for each file commands/test_NAME.py.
function(add_command_tests)
    foreach(name ${ARGN})
        add_product_test(commands-${name} ${FOOTPATH_PYTHON} -B -m pytest -q -p no:cacheprovider test_${name}.py)
    endforeach()
endfunction()

function(add_compiler_tests)
    set(check_exact ${FOOTPATH_PYTHON} ${tests}/check-exact --bin ${bin})
    add_product_test(exact ${check_exact} ${tests}/exact)
    # A trace leaves coroutines out.
    file(GLOB traced_cases CONFIGURE_DEPENDS exact/*)
    list(FILTER traced_cases EXCLUDE REGEX "/coroutines$")
    add_product_test(exact-traced env CHECK_EXACT_FLAGS=--footpath-mode=trace ${check_exact} ${traced_cases})
    add_product_test(behaviour-source ${tests}/check-behaviour --bin ${bin} ${tests}/behaviour/source)
    add_product_test(behaviour-builds ${tests}/check-behaviour --bin ${bin} ${tests}/behaviour/builds)
    add_product_test(behaviour-runtime ${tests}/check-behaviour --bin ${bin} ${tests}/behaviour/runtime)
    add_product_test(csmith ${tests}/check-csmith 12)
endfunction()

set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(suffix "")
set(gcc "")
if(FOOTPATH_SANITIZE)
    add_command_tests(agreement baseline calls costs cover cover_in_ci data everyday mcdc other_files perf_data rebuilds report samples
                      settings spectra trace_command trace_data where)
else()
    file(GLOB names RELATIVE ${tests}/commands CONFIGURE_DEPENDS commands/test_*.py)
    list(TRANSFORM names REPLACE "^test_(.*)\\.py$" "\\1")
    list(REMOVE_ITEM names gcc aarch64)
    add_command_tests(${names})
    add_compiler_tests()
    add_product_test(behaviour-advice ${tests}/check-behaviour --bin ${bin} ${tests}/behaviour/advice)
    add_product_test(behaviour-exports ${tests}/check-behaviour --bin ${bin} ${tests}/behaviour/exports)
    add_product_test(exact-on-overlay ${tests}/on-overlay ${FOOTPATH_PYTHON} ${tests}/check-exact --bin ${bin} ${tests}/exact)
    add_product_test(page node --test ${tests}/page/page.test.js)
    set_tests_properties(page PROPERTIES COST 300) # The longest starts first.

    # These need no package but pytest and GCC.
    set(quick calls check cover data globs layout merging samples sequences simulate where)
    list(TRANSFORM quick PREPEND commands-)
    set_tests_properties(${quick} PROPERTIES LABELS quick)

    # What depends on the compiler runs again for each further one, in a folder where it has the usual names.
    list(REMOVE_ITEM llvm_versions ${first_llvm})
    list(REMOVE_ITEM names agreement branches compilers cover_in_ci data exports inspect install layout limits manual
                           manual_on_lua merging other_files perf_data recipes report samples selection sequences settings
                           simulate spectra traps traps_unnoticed views)
    foreach(version ${llvm_versions})
        set(bin ${CMAKE_CURRENT_BINARY_DIR}/clang-${version})
        set(suffix -${version})
        file(MAKE_DIRECTORY ${bin})
        file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath ${bin}/footpath SYMBOLIC)
        foreach(name cc c++ llvm-ar llvm-ranlib)
            file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath-${name}${suffix} ${bin}/footpath-${name} SYMBOLIC)
        endforeach()
        add_compiler_tests()
        add_command_tests(${names})
    endforeach()

    # And for each GCC, without the cases and files that are about clang or need LLVM.
    foreach(index ${gcc_indices})
        if(NOT gcc_${index}_triple MATCHES "^${CMAKE_SYSTEM_PROCESSOR}-")
            set(cross_gcc FOOTPATH_GCC=aarch64-linux-gnu-gcc)
            continue()
        endif()
        set(suffix -gcc-${gcc_${index}_version})
        set(gcc FOOTPATH_GCC=${gcc_${index}_program})
        set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
        add_command_tests(gcc)
        set(bin ${CMAKE_CURRENT_BINARY_DIR}/gcc-${gcc_${index}_version})
        file(MAKE_DIRECTORY ${bin})
        file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath ${bin}/footpath SYMBOLIC)
        file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath-gcc ${bin}/footpath-cc SYMBOLIC)
        file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath-g++ ${bin}/footpath-c++ SYMBOLIC)
        file(GLOB cases CONFIGURE_DEPENDS exact/*)
        if(gcc_${index}_version LESS 15)
            list(FILTER cases EXCLUDE REGEX "/musttail$")
        endif()
        add_product_test(exact ${FOOTPATH_PYTHON} ${tests}/check-exact --bin ${bin} ${cases})
        file(GLOB cases CONFIGURE_DEPENDS behaviour/source/* behaviour/runtime/*)
        list(FILTER cases EXCLUDE REGEX "/(emit-all-decls|module-[a-z-]+)$")
        add_product_test(behaviour ${tests}/check-behaviour --bin ${bin} ${cases})
        add_product_test(csmith ${tests}/check-csmith 12)
        add_command_tests(advice decisions exactness where)
        if(index EQUAL 0)
            add_command_tests(each_test faults mcdc modes rebuilds stacks)
        endif()
    endforeach()

    if(FOOTPATH_ARM64_PACKAGES)
        include(aarch64.cmake)
    endif()
endif()

# Not built by default: it is here so that the linters know how to compile these.
add_library(programs OBJECT EXCLUDE_FROM_ALL ../bench/instructions.c ../bench/phases.c ../bench/loops.c ../bench/physics.cpp ../bench/spectrum.c ../bench/threads.c
                                             ../bench/documents.cpp ../bench/idlers.c ../bench/markup.c
                                             ../bench/witnesses/cjson.c ../bench/witnesses/libyaml.c ../bench/witnesses/tinyxml2.cpp
                                             ../bench/codec.c ../bench/correlated.c ../bench/pictures.c ../bench/inflate_case.c ../bench/yaml_case.c ../bench/regexp_case.c ../bench/sprintf_case.c ../bench/json_case.c ../bench/lz4_case.c ../examples/words.c ../examples/fractal.c ../examples/brackets.c ../examples/chart.c)
target_include_directories(programs SYSTEM PRIVATE /usr/include/kissfft /usr/include/cjson /usr/include/stb)
