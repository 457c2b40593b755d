# Skylake and its heirs do not cache the decoding of a jump that crosses such a boundary.
set(processor_flags -mbranches-within-32B-boundaries)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    set(processor_flags -Wa,${processor_flags})
endif()
# Probes expect the runtime to leave vector registers alone.
set(runtime_flags -mgeneral-regs-only)
