#include "cli/process/solvers.h"

#include "base/file_names.h"

#include <errno.h>
#include <unistd.h>

static char *solver_of(const char *library, unsigned version)
{
    g_autofree char *name = g_strdup_printf("%s/llvm-%u/footpath-solve", library, version);
    return file_beside_program(name);
}

bool solvers_exec(const Invocation *invocation, const char *library, unsigned version, GError **error)
{
    static const unsigned built[] = {LLVM_VERSIONS};
    if (!built[0])
        return fail(error, "solve needs LLVM, and this footpath was built without it\n"
                           "Install clang 19, run scripts/build 19, and build the program with footpath-cc.");
    unsigned chosen = UINT_MAX, latest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(built); i++) {
        /* A distribution may package each version apart. */
        g_autofree char *solver = solver_of(library, built[i]);
        if (!access(solver, X_OK)) {
            chosen = built[i] >= version ? MIN(chosen, built[i]) : chosen;
            latest = MAX(latest, built[i]);
        }
    }
    if (version > latest)
        return fail(error,
                    "%s has bitcode from LLVM %u, and this footpath reads that of LLVM %u and earlier\n"
                    "Rebuild the program with footpath-cc-%u, or build footpath for clang %u.",
                    invocation->operands[0], version, latest, latest, version);
    g_autofree char *solver = solver_of(library, latest ? chosen : built[0]);
    execv(solver, invocation->command_line);
    return fail(error, "cannot run %s: %s", solver, g_strerror(errno));
}
