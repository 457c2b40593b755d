#include "cli/process/solvers.h"

#include "base/file_names.h"

#include <errno.h>
#include <unistd.h>

bool solvers_exec(const Invocation *invocation, unsigned version, GError **error)
{
    static const unsigned built[] = {LLVM_VERSIONS};
    unsigned chosen = UINT_MAX, latest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(built); i++) {
        chosen = built[i] >= version ? MIN(chosen, built[i]) : chosen;
        latest = MAX(latest, built[i]);
    }
    if (version > latest)
        return fail(error,
                    "%s has bitcode from LLVM %u, and this footpath reads that of LLVM %u and earlier\n"
                    "Rebuild the program with footpath-cc-%u, or build footpath for clang %u.",
                    invocation->operands[0], version, latest, latest, version);
    g_autofree char *name = g_strdup_printf(LIBRARY_FROM_BINARY "/llvm-%u/footpath-solve", chosen);
    g_autofree char *solver = file_beside_program(name);
    execv(solver, invocation->command_line);
    return fail(error, "cannot run %s: %s", solver, g_strerror(errno));
}
