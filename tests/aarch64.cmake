# Programs for AArch64, under QEMU.
set(bin ${CMAKE_CURRENT_BINARY_DIR}/aarch64)
file(MAKE_DIRECTORY ${bin})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/footpath ${bin}/footpath SYMBOLIC)
foreach(name footpath-cc footpath-c++ clang-${first_llvm} clang++-${first_llvm} aarch64-linux-gnu-gcc aarch64-linux-gnu-g++)
    file(CREATE_LINK ${tests}/emulated-compiler ${bin}/${name} SYMBOLIC)
endforeach()

set(suffix -aarch64)
set(gcc "")
set(check_exact ${FOOTPATH_PYTHON} ${tests}/check-exact --bin ${bin})
set(pytest ${FOOTPATH_PYTHON} -B -m pytest -q -p no:cacheprovider)
# Debian's cross compiler has no libraries for clang's sanitizers.
file(GLOB cases CONFIGURE_DEPENDS exact/*)
list(FILTER cases EXCLUDE REGEX "/address-sanitizer$")
add_product_test(exact env QEMU_CPU=cortex-a53 ${check_exact} ${cases})
add_product_test(exact-large-pages env QEMU_PAGESIZE=65536 "EMULATED_FLAGS=-march=armv9-a -mbranch-protection=standard"
                 ${check_exact} --opt=-O2 ${cases})
add_product_test(random ${pytest} test_exactness.py -k test_reported_paths)
list(FILTER cases EXCLUDE REGEX "/coroutines$")
add_product_test(exact-traced env QEMU_PAGESIZE=16384 CHECK_EXACT_FLAGS=--footpath-mode=trace ${check_exact} --opt=-O2 ${cases})
if(cross_gcc)
    set(gcc ${cross_gcc})
    list(FILTER cases EXCLUDE REGEX "/(musttail|gc-sections)$") # It has no such attribute, and no lld.
    add_product_test(exact-gcc ${check_exact} --opt=-O2 ${cases})
endif()

set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(suffix "")
set(gcc "")
add_command_tests(aarch64)
