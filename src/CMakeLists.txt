# Each folder is one target, and uses only those above it here.
function(add_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/capture/plugin/[^/]*$")
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(graph PkgConfig::glib)
add_layer(model graph PkgConfig::gmp PkgConfig::libxxhash m)
add_layer(format model PkgConfig::libelf PkgConfig::libzstd)
set_source_files_properties(format/rules_file.c PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/format OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/format/default.model)
add_layer(binary model PkgConfig::libdw PkgConfig::libelf Zydis::Zydis ${FOOTPATH_IBERTY})
add_layer(capture binary PkgConfig::libzstd)
add_layer(analysis model)
add_layer(render analysis pprof_messages PkgConfig::json-c PkgConfig::smartcols PkgConfig::zlib ${FOOTPATH_IBERTY} m)

file(GLOB page_modules CONFIGURE_DEPENDS render/page/web/*.js)
add_custom_command(
    OUTPUT page.js page.css
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=page.js -P ${CMAKE_CURRENT_SOURCE_DIR}/render/page/bundle.cmake
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/render/page/web/page.css page.css
    DEPENDS ${page_modules} render/page/web/page.css render/page/bundle.cmake
    VERBATIM)
set_source_files_properties(render/page/page.c PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
    OBJECT_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/page.js;${CMAKE_CURRENT_BINARY_DIR}/page.css")

find_program(FOOTPATH_PROTOC protoc-c REQUIRED)
add_custom_command(
    OUTPUT pprof.pb-c.c pprof.pb-c.h
    COMMAND ${FOOTPATH_PROTOC} --c_out=. -I ${CMAKE_CURRENT_SOURCE_DIR}/render pprof.proto
    DEPENDS render/pprof.proto
    VERBATIM)
add_library(pprof_messages STATIC pprof.pb-c.c)
target_include_directories(pprof_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pprof_messages PUBLIC PkgConfig::libprotobuf-c)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(commands OBJECT ${command_sources})
target_link_libraries(commands PUBLIC render format capture)
set_source_files_properties(cli/capture.c PROPERTIES
    COMPILE_DEFINITIONS EMULATOR_PLUGIN_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}/footpath-qemu.so")
add_library(hand_over OBJECT cli/solver/hand_over.c)
target_link_libraries(hand_over PRIVATE commands)
target_compile_definitions(hand_over PRIVATE SOLVER_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}/footpath-solve")
add_executable(footpath cli/main.c)
target_link_libraries(footpath PRIVATE commands hand_over)
install(TARGETS footpath)

# Neither clang nor QEMU can load a sanitized plugin.
if(FOOTPATH_SANITIZE)
    return()
endif()

file(GLOB emulator_sources CONFIGURE_DEPENDS capture/plugin/*.c)
add_library(qemu MODULE ${emulator_sources})
set_target_properties(qemu PROPERTIES PREFIX footpath-)
target_link_libraries(qemu PRIVATE capture)
install(TARGETS qemu LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR})

execute_process(COMMAND ${FOOTPATH_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${FOOTPATH_LLVM_CONFIG} --libfiles OUTPUT_VARIABLE llvm_library OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${FOOTPATH_LLVM_CONFIG} --bindir OUTPUT_VARIABLE llvm_programs OUTPUT_STRIP_TRAILING_WHITESPACE)
set(ir_sources llvm/ir.c llvm/shim/ir.cpp)
add_library(ir STATIC ${ir_sources})
target_link_libraries(ir PUBLIC format)
target_include_directories(ir SYSTEM PUBLIC ${llvm_headers})
target_compile_options(ir PUBLIC -fno-plt "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-Wno-shadow>")

# LLVM's and clang's symbols come from the compiler that loads it. The linker has only LLVM's, so it gets a plugin without
# the front end.
file(GLOB_RECURSE pass_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS llvm/*.c)
file(GLOB front_end_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS llvm/shim/*.cpp)
list(APPEND pass_sources llvm/shim/loops.cpp llvm/shim/passes.cpp llvm/shim/transforms.cpp)
list(REMOVE_ITEM front_end_sources ${ir_sources} ${pass_sources})
list(REMOVE_ITEM pass_sources ${ir_sources})
add_library(passes OBJECT ${pass_sources})
target_link_libraries(passes PUBLIC ir)
add_library(plugin MODULE ${front_end_sources})
add_library(linker-plugin MODULE)
foreach(name plugin linker-plugin)
    set_target_properties(${name} PROPERTIES PREFIX footpath-)
    target_link_libraries(${name} PRIVATE passes)
    install(TARGETS ${name} LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR})
endforeach()

# clang-tidy takes far longer over LLVM's headers than over the shim, so it reads each half of that as one file. Its
# analyzer looks into included sources only under such a name.
function(unify_for_lint name)
    list(FILTER ARGN INCLUDE REGEX "cpp$")
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\" // NOLINT(bugprone-suspicious-include)\n")
    list(JOIN ARGN "" text)
    file(GENERATE OUTPUT UnifiedSource-${name}.cpp CONTENT "${text}")
    add_library(whole-${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/UnifiedSource-${name}.cpp)
    target_link_libraries(whole-${name} PRIVATE ir)
endfunction()
unify_for_lint(front-end ${front_end_sources})
unify_for_lint(passes ${ir_sources} ${pass_sources})

add_layer(solve ir ${llvm_library} PkgConfig::z3)
add_executable(footpath-solve cli/main.c cli/solver/line.c cli/solver/run.c cli/solver/inquiry.c cli/solver/tests.c)
set_target_properties(footpath-solve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(footpath-solve PRIVATE commands solve ir ${llvm_library})
install(TARGETS footpath-solve DESTINATION ${FOOTPATH_LIBRARY_DIR})

# Loading LLVM's shared libraries would take longer than compiling a small file.
execute_process(COMMAND ${FOOTPATH_LLVM_CONFIG} --libdir OUTPUT_VARIABLE llvm_libraries OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(clang_options STATIC cli/wrapper/clang_options.cpp)
target_include_directories(clang_options SYSTEM PRIVATE ${llvm_headers})
target_compile_options(clang_options PRIVATE -fno-exceptions)
foreach(name clangDriver LLVMOption LLVMSupport LLVMDemangle)
    target_link_libraries(clang_options PRIVATE ${llvm_libraries}/lib${name}.a)
endforeach()
target_link_options(clang_options INTERFACE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)

set(time_header ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/footpath-time.h)
file(GENERATE OUTPUT ${time_header} CONTENT "/* ccache always preprocesses what reads a file with __TIME__ in it. */\n")
install(FILES ${time_header} DESTINATION ${FOOTPATH_LIBRARY_DIR})

function(add_wrapper name clang)
    file(GLOB sources CONFIGURE_DEPENDS cli/wrapper/*.c)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE model clang_options)
    target_compile_definitions(${name} PRIVATE
        WRAPPER_NAME="${name}" CLANG_PATH="${clang}" LIBRARY_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}"
        PLUGIN_FILE="$<TARGET_FILE_NAME:plugin>" RUNTIME_FILE="$<TARGET_SONAME_FILE_NAME:runtime>"
        LINKER_PLUGIN_FILE="$<TARGET_FILE_NAME:linker-plugin>" LLD_PATH="${llvm_programs}/ld.lld"
        ARCHIVE_FILE="libfootpath.a" TIME_HEADER_FILE="footpath-time.h")
    install(TARGETS ${name})
endfunction()

add_wrapper(footpath-cc ${FOOTPATH_CLANG})
add_wrapper(footpath-c++ ${FOOTPATH_CLANGXX})

# CMake looks for these beside a compiler called footpath-cc. Those of another LLVM cannot read its objects under -flto.
foreach(tool llvm-ar llvm-ranlib)
    file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    file(CREATE_LINK ${llvm_programs}/${tool} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath-${tool} SYMBOLIC)
    install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath-${tool} TYPE BIN)
endforeach()

file(GLOB describe_sources CONFIGURE_DEPENDS cli/describe/*.c)
add_executable(footpath-describe ${describe_sources} cli/wrapper/options.c)
set_target_properties(footpath-describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(footpath-describe PRIVATE commands hand_over)
add_custom_command(TARGET footpath-describe POST_BUILD COMMAND footpath-describe ${PROJECT_BINARY_DIR}/share VERBATIM)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION .)
