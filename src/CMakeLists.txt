# Each folder is one target, and uses only those above it here.
function(add_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(graph PkgConfig::glib)
add_layer(model graph PkgConfig::gmp PkgConfig::libxxhash)
add_layer(format model PkgConfig::libelf PkgConfig::libzstd)
add_layer(analysis model)
add_layer(render analysis PkgConfig::json-c PkgConfig::smartcols m)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(footpath ${command_sources})
target_link_libraries(footpath PRIVATE render format)
install(TARGETS footpath)

# clang cannot load a sanitized plugin.
if(FOOTPATH_SANITIZE)
    return()
endif()

# LLVM's and clang's symbols come from the compiler that loads it.
execute_process(COMMAND ${FOOTPATH_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS llvm/*.c llvm/*.cpp)
add_library(plugin MODULE ${plugin_sources})
set_target_properties(plugin PROPERTIES PREFIX footpath-)
target_include_directories(plugin SYSTEM PRIVATE ${llvm_headers})
target_compile_options(plugin PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-Wno-shadow>")
target_link_libraries(plugin PRIVATE format)
install(TARGETS plugin LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR})

function(add_wrapper name clang)
    file(GLOB sources CONFIGURE_DEPENDS cli/wrapper/*.c)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE model)
    target_compile_definitions(${name} PRIVATE
        WRAPPER_NAME="${name}" CLANG_PATH="${clang}" LIBRARY_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}"
        PLUGIN_FILE="$<TARGET_FILE_NAME:plugin>" RUNTIME_FILE="$<TARGET_SONAME_FILE_NAME:runtime>"
        ARCHIVE_FILE="libfootpath.a")
    install(TARGETS ${name})
endfunction()

add_wrapper(footpath-cc ${FOOTPATH_CLANG})
add_wrapper(footpath-c++ ${FOOTPATH_CLANGXX})
