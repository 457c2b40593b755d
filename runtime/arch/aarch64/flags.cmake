# A program keeps its branch protection only if all of its parts have it.
set(processor_flags -mbranch-protection=standard)
# Probes expect the runtime to leave vector registers alone. Outlined atomics would be calls into libgcc.
set(runtime_flags -mgeneral-regs-only -mno-outline-atomics)
