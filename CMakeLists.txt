cmake_minimum_required(VERSION 3.25)

include(cmake/find_gcc.cmake)
include(cmake/find_llvm.cmake)
# The runtime's slow paths are smaller with clang's calling conventions.
if(llvm_versions)
    set(CMAKE_C_COMPILER ${clang_${first_llvm}} CACHE FILEPATH "")
    set(CMAKE_CXX_COMPILER ${clangxx_${first_llvm}} CACHE FILEPATH "")
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_C_FLAGS_RELEASE -O2 CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")

project(footpath VERSION 0.1.0 LANGUAGES C CXX)

option(FOOTPATH_SANITIZE "Build the commands and unit tests with AddressSanitizer and UBSan" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so the wrappers find their files the same way in both.
set(FOOTPATH_LIBRARY_DIR lib/footpath)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FOOTPATH_LIBRARY_DIR})

add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fmacro-prefix-map=${PROJECT_BINARY_DIR}/=)
if(CMAKE_C_COMPILER_ID STREQUAL Clang)
    add_compile_options(-Wall -Wextra -Wconversion -Werror -Wshadow
                        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
endif()
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/runtime/arch/${CMAKE_SYSTEM_PROCESSOR})
    message(FATAL_ERROR "footpath does not support the processor ${CMAKE_SYSTEM_PROCESSOR}")
endif()
include(runtime/arch/${CMAKE_SYSTEM_PROCESSOR}/flags.cmake)
add_compile_options(${processor_flags})
add_compile_definitions(_GNU_SOURCE FOOTPATH_VERSION="${PROJECT_VERSION}")
add_link_options(-Wl,--as-needed)
include_directories(src)

add_subdirectory(runtime)

if(FOOTPATH_SANITIZE)
    add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize=function)
    add_link_options(-fsanitize=address,undefined,fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
foreach(package gmp json-c libdw libelf libprotobuf-c libxxhash libzstd smartcols z3 zlib)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
find_package(zydis REQUIRED)

add_subdirectory(src)

# The wrappers search a folder of their own, so that they bring no other headers of the prefix into a build.
file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS include/*.h)
foreach(header ${headers})
    configure_file(${header} ${FOOTPATH_LIBRARY_DIR}/${header} COPYONLY)
endforeach()
configure_file(include/footpath.h include/footpath.h COPYONLY)
install(FILES ${headers} DESTINATION ${FOOTPATH_LIBRARY_DIR}/include)
install(FILES include/footpath.h DESTINATION include)

enable_testing()
if(llvm_versions) # The tests compare with clang.
    add_subdirectory(tests)
endif()

install(DIRECTORY docs/ DESTINATION share/doc/footpath/docs)
install(DIRECTORY examples DESTINATION share/doc/footpath)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/footpath)

# dpkg-shlibdeps finds the libraries. The wrappers also start clang, which must be the one that the plugin was built for.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The footpath project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "path profiler for C and C++")
set(CPACK_PACKAGE_DESCRIPTION "Shows which paths a program takes, and uses them to explain, test and debug it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS gcc)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, qemu-user, g++")
if(llvm_versions)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS clang-${first_llvm})
endif()
foreach(version ${llvm_versions})
    if(NOT version EQUAL first_llvm)
        string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", clang-${version}")
    endif()
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libclang-rt-${version}-dev, lld-${version}")
endforeach()
include(CPack)
