# Each folder is one target, and uses only those above it here. What needs LLVM is in llvm/CMakeLists.txt.
function(add_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/capture/plugin/([^/]*/)?[^/]*$")
    # Only `target` is about processors other than this one.
    set(other_processors x86_64 aarch64)
    list(REMOVE_ITEM other_processors ${CMAKE_SYSTEM_PROCESSOR})
    list(FILTER sources EXCLUDE REGEX "/src/(binary|capture/[a-z]+)/${other_processors}/")
    if(NOT decoder)
        list(FILTER sources EXCLUDE REGEX "/src/capture/traps/")
    endif()
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Makes NAME.inc, for `source` to include.
function(embed source input)
    cmake_path(GET input FILENAME name)
    add_custom_command(
        OUTPUT ${name}.inc
        COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${name}.inc -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
        DEPENDS ${input} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
        VERBATIM)
    set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
    set_property(SOURCE ${source} PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Every plugin has its own hidden copy of the first LLVM's demangler, so that all compilers give the same names.
if(llvm_versions)
    add_library(demangler STATIC base/demangle.cpp)
    target_include_directories(demangler SYSTEM PRIVATE ${llvm_${first_llvm}_includedir})
    target_link_libraries(demangler PRIVATE ${llvm_${first_llvm}_libdir}/libLLVMDemangle.a)
    target_link_options(demangler INTERFACE LINKER:--exclude-libs,libLLVMDemangle.a)
    add_library(other_demangler OBJECT EXCLUDE_FROM_ALL base/demangle_without_llvm.cpp) # For the linters.
else()
    add_library(demangler STATIC base/demangle_without_llvm.cpp)
endif()

add_layer(base PkgConfig::glib demangler)
add_layer(target PkgConfig::glib)
target_compile_definitions(target PUBLIC OWN_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
add_layer(graph PkgConfig::glib)
add_layer(model graph base PkgConfig::gmp PkgConfig::libxxhash m)
add_layer(format model PkgConfig::libelf PkgConfig::libzstd)
embed(format/rules_file.c ${CMAKE_CURRENT_SOURCE_DIR}/format/default.model)
add_layer(mapping format)
add_layer(binary model PkgConfig::libdw PkgConfig::libelf ${decoder})
add_layer(capture binary PkgConfig::libzstd)
if(decoder)
    set_source_files_properties(capture/sources.c PROPERTIES COMPILE_DEFINITIONS HAS_TRAPS)
endif()
add_layer(analysis model)
add_layer(render analysis pprof_messages PkgConfig::json-c PkgConfig::smartcols PkgConfig::zlib m)

file(GLOB page_modules CONFIGURE_DEPENDS render/page/web/*.js)
add_custom_command(
    OUTPUT page.js
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=page.js -P ${CMAKE_CURRENT_SOURCE_DIR}/render/page/bundle.cmake
    DEPENDS ${page_modules} render/page/bundle.cmake
    VERBATIM)
embed(render/page/page.c ${CMAKE_CURRENT_BINARY_DIR}/page.js)
embed(render/page/page.c ${CMAKE_CURRENT_SOURCE_DIR}/render/page/web/page.css)

find_program(FOOTPATH_PROTOC protoc-c REQUIRED)
add_custom_command(
    OUTPUT pprof.pb-c.c pprof.pb-c.h
    COMMAND ${FOOTPATH_PROTOC} --c_out=. -I ${CMAKE_CURRENT_SOURCE_DIR}/render/export pprof.proto
    DEPENDS render/export/pprof.proto
    VERBATIM)
add_library(pprof_messages STATIC pprof.pb-c.c)
target_include_directories(pprof_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pprof_messages PUBLIC PkgConfig::libprotobuf-c)

# Loading the C++ library would add a third to the time that a small command takes.
set(static_cxx_library -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c cli/commands/*.c cli/input/*.c cli/process/*.c cli/runners/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(commands OBJECT ${command_sources})
target_link_libraries(commands PUBLIC render format capture)
set_source_files_properties(cli/process/capture.c PROPERTIES
    COMPILE_DEFINITIONS EMULATOR_PLUGIN_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}/footpath-qemu.so")
set_source_files_properties(cli/runners/meson.c PROPERTIES
    COMPILE_DEFINITIONS LIBRARY_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}")
list(JOIN llvm_versions "," version_list)
if(NOT llvm_versions)
    set(version_list 0)
endif()
set_source_files_properties(cli/process/solvers.c PROPERTIES COMPILE_DEFINITIONS LLVM_VERSIONS=${version_list})
add_library(hand_over OBJECT cli/solver/hand_over.c)
target_link_libraries(hand_over PRIVATE commands)
target_compile_definitions(hand_over PRIVATE LIBRARY_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}")
add_executable(footpath cli/main.c)
target_link_libraries(footpath PRIVATE commands hand_over)
target_link_options(footpath PRIVATE ${static_cxx_library})
install(TARGETS footpath)

add_executable(footpath-test cli/runners/wrapper/main.c)
set_target_properties(footpath-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS footpath-test DESTINATION ${FOOTPATH_LIBRARY_DIR})

# Neither clang nor QEMU can load a sanitized plugin. The rest serves compilers, or runs as it is built.
if(FOOTPATH_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

if(decoder)
    file(GLOB emulator_sources CONFIGURE_DEPENDS capture/plugin/*.c capture/plugin/${CMAKE_SYSTEM_PROCESSOR}/*.c)
    add_library(qemu MODULE ${emulator_sources})
    set_target_properties(qemu PROPERTIES PREFIX footpath-)
    target_link_libraries(qemu PRIVATE capture)
    install(TARGETS qemu LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR})
endif()

# `solve --tests` links these with the code that it runs.
add_library(footpath-harness STATIC solve/tests/harness/main.c)
add_library(footpath-executor STATIC solve/explore/executor/main.c)
set_target_properties(footpath-harness footpath-executor PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS footpath-harness footpath-executor ARCHIVE DESTINATION ${FOOTPATH_LIBRARY_DIR})

set(time_header ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/footpath-time.h)
file(GENERATE OUTPUT ${time_header} CONTENT "/* ccache always preprocesses what reads a file with __TIME__ in it. */\n")
install(FILES ${time_header} DESTINATION ${FOOTPATH_LIBRARY_DIR})

foreach(version ${llvm_versions})
    add_subdirectory(llvm llvm-${version})
endforeach()

foreach(gcc ${gcc_indices})
    add_subdirectory(gcc gcc-${gcc})
endforeach()

file(GLOB gcc_wrapper_sources CONFIGURE_DEPENDS cli/wrapper/gcc/*.c)
foreach(driver gcc g++)
    add_executable(footpath-${driver} ${gcc_wrapper_sources} cli/wrapper/compiler_cache.c cli/wrapper/file_search.c
                                      cli/wrapper/options.c cli/wrapper/request.c cli/wrapper/runtime_folder.c)
    target_link_libraries(footpath-${driver} PRIVATE mapping target)
    target_link_options(footpath-${driver} PRIVATE ${static_cxx_library})
    target_compile_definitions(footpath-${driver} PRIVATE
        WRAPPER_NAME="footpath-${driver}" DRIVER="${driver}" LIBRARY_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}"
        RUNTIME_FILE="$<TARGET_SONAME_FILE_NAME:runtime>" ARCHIVE_FILE="libfootpath.a" TIME_HEADER_FILE="footpath-time.h")
    install(TARGETS footpath-${driver})
endforeach()

file(GLOB describe_sources CONFIGURE_DEPENDS cli/describe/*.c)
add_executable(footpath-describe ${describe_sources} cli/wrapper/options.c)
set_target_properties(footpath-describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(footpath-describe PRIVATE commands hand_over)
add_custom_command(TARGET footpath-describe POST_BUILD COMMAND footpath-describe ${PROJECT_BINARY_DIR}/share ${llvm_versions}
                   VERBATIM)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION .)
