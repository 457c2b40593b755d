# Builds the runtime for AArch64 too, as a project of its own, since a project has one toolchain.
include(ExternalProject)
set(cross_folder ${FOOTPATH_LIBRARY_DIR}/aarch64-linux-gnu)
if(llvm_versions)
    set(cross_compilers -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()
ExternalProject_Add(runtime-aarch64
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    PREFIX aarch64
    BINARY_DIR aarch64/runtime
    CMAKE_ARGS --log-level=WARNING -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/aarch64-linux-gnu.cmake
               ${cross_compilers} -DFOOTPATH_PACKAGES=${FOOTPATH_ARM64_PACKAGES}
               -DFOOTPATH_ONLY_RUNTIME=${PROJECT_BINARY_DIR}/${cross_folder}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
install(DIRECTORY ${PROJECT_BINARY_DIR}/${cross_folder} DESTINATION ${FOOTPATH_LIBRARY_DIR})

# dpkg-shlibdeps must find what the shared runtime needs. It adds no dependency for copies that no package owns.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/aarch64/libc)
file(GLOB cross_libc /usr/aarch64-linux-gnu/lib/libc.so.6 /usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1)
file(COPY ${cross_libc} DESTINATION ${CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS} FOLLOW_SYMLINK_CHAIN)
