# All that is built once for each `version` of clang and LLVM: the plugins, the solver and the wrappers.
set(src ${PROJECT_SOURCE_DIR}/src)
set(own_folder ${FOOTPATH_LIBRARY_DIR}/llvm-${version})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${own_folder})
include_directories(SYSTEM ${llvm_${version}_includedir})
add_compile_options(-fno-plt "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-Wno-shadow>")
# clang-tidy would read each file once for every version.
if(NOT version EQUAL first_llvm)
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
endif()

set(ir_sources ${src}/llvm/ir/ir.c ${src}/llvm/shim/ir.cpp ${src}/llvm/shim/version.cpp)
add_library(ir-${version} STATIC ${ir_sources})
target_link_libraries(ir-${version} PUBLIC mapping target)

# LLVM's and clang's symbols come from the compiler that loads a plugin. The linker has only LLVM's, so it gets one without
# the front end.
file(GLOB_RECURSE pass_sources CONFIGURE_DEPENDS *.c *.cpp)
file(GLOB front_end_sources CONFIGURE_DEPENDS ${src}/clang/*.cpp)
list(REMOVE_ITEM pass_sources ${ir_sources})
add_library(passes-${version} OBJECT ${pass_sources})
target_link_libraries(passes-${version} PUBLIC ir-${version})
add_library(plugin-${version} MODULE ${front_end_sources})
add_library(linker-plugin-${version} MODULE)
foreach(name plugin linker-plugin)
    set_target_properties(${name}-${version} PROPERTIES PREFIX footpath- OUTPUT_NAME ${name})
    target_link_libraries(${name}-${version} PRIVATE passes-${version})
    install(TARGETS ${name}-${version} LIBRARY DESTINATION ${own_folder})
endforeach()

# clang-tidy takes far longer over LLVM's headers than over the shims, so it reads each half of those as one file. Its
# analyzer looks into included sources only under such a name.
function(unify_for_lint name)
    list(FILTER ARGN INCLUDE REGEX "cpp$")
    list(TRANSFORM ARGN REPLACE "^${src}/(.+)" "#include \"\\1\" // NOLINT(bugprone-suspicious-include)\n")
    list(JOIN ARGN "" text)
    set(whole ${PROJECT_BINARY_DIR}/src/UnifiedSource-${name}.cpp)
    file(GENERATE OUTPUT ${whole} CONTENT "${text}")
    add_library(whole-${name} OBJECT EXCLUDE_FROM_ALL ${whole})
    target_link_libraries(whole-${name} PRIVATE ir-${version})
endfunction()
if(version EQUAL first_llvm)
    unify_for_lint(front-end ${front_end_sources})
    unify_for_lint(passes ${ir_sources} ${pass_sources})
endif()

file(GLOB_RECURSE solver_sources CONFIGURE_DEPENDS ${src}/solve/*.c ${src}/cli/solver/*.c)
list(FILTER solver_sources EXCLUDE REGEX "/(hand_over|main)\\.c$")
add_executable(solver-${version} ${src}/cli/main.c ${solver_sources})
set_target_properties(solver-${version} PROPERTIES OUTPUT_NAME footpath-solve
                                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(solver-${version} PRIVATE commands ir-${version} ${llvm_${version}_libfiles} PkgConfig::z3)
target_compile_definitions(solver-${version} PRIVATE CLANG_PATH="${clang_${version}}")
if(version EQUAL first_llvm)
    target_compile_definitions(solver-${version} PRIVATE WRAPPER_SUFFIX="")
else()
    target_compile_definitions(solver-${version} PRIVATE WRAPPER_SUFFIX="-${version}")
endif()
install(TARGETS solver-${version} DESTINATION ${own_folder})

# Loading LLVM's shared libraries would take longer than compiling a small file. A wrapper demangles nothing, so it never
# takes base's demangler from this version's library.
add_library(clang_options-${version} STATIC ${src}/cli/wrapper/clang_options.cpp)
foreach(name clangOptions clangDriver LLVMOption LLVMSupport LLVMDemangle)
    if(EXISTS ${llvm_${version}_libdir}/lib${name}.a)
        target_link_libraries(clang_options-${version} PRIVATE ${llvm_${version}_libdir}/lib${name}.a)
    endif()
endforeach()

function(add_link name target)
    file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    file(CREATE_LINK ${target} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
    install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} TYPE BIN)
endfunction()

function(add_wrapper name clang)
    file(GLOB sources CONFIGURE_DEPENDS ${src}/cli/wrapper/*.c)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE clang_options-${version} mapping target)
    target_link_options(${name} PRIVATE ${static_cxx_library})
    target_compile_definitions(${name} PRIVATE
        WRAPPER_NAME="${name}" CLANG_PATH="${clang}" CLANG_VERSION="${version}" LLD_PATH="${llvm_${version}_bindir}/ld.lld"
        LIBRARY_FROM_BINARY="../${FOOTPATH_LIBRARY_DIR}" RUNTIME_FILE="$<TARGET_SONAME_FILE_NAME:runtime>"
        PLUGIN_FILE="llvm-${version}/footpath-plugin.so" LINKER_PLUGIN_FILE="llvm-${version}/footpath-linker-plugin.so"
        ARCHIVE_FILE="libfootpath.a" TIME_HEADER_FILE="footpath-time.h")
    install(TARGETS ${name})
endfunction()

set(suffixes -${version})
if(version EQUAL first_llvm)
    list(APPEND suffixes "")
endif()
foreach(suffix IN LISTS suffixes)
    add_wrapper(footpath-cc${suffix} ${clang_${version}})
    add_wrapper(footpath-c++${suffix} ${clangxx_${version}})
    # CMake looks for these beside a compiler of such a name. Those of another LLVM cannot read its objects under -flto.
    add_link(footpath-llvm-ar${suffix} ${llvm_${version}_bindir}/llvm-ar)
    add_link(footpath-llvm-ranlib${suffix} ${llvm_${version}_bindir}/llvm-ranlib)
endforeach()
