#!/usr/bin/env bash
# CMake precompiles the project's own header, through a generated file that calls itself a system header.
# The header is in coverage as it is without precompiling, and the standard library is not.
# shellcheck source=/dev/null
. "$CHECKS"

CXX=footpath-c++ cmake -S . -B build > /dev/null
cmake --build build > /dev/null
build/program

same "the header's line that ran" "$(count_of price.h 'return std::max')" 2
same "the header's line that did not" "$(count_of price.h 'return 500')" 0
same "files in coverage" "$(footpath export lcov -o - | sed -n 's|^SF:.*/||p' | sort | xargs)" "main.cpp price.h"
