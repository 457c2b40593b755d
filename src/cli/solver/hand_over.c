/* What `footpath` has in place of the solver. */
#include "cli/commands/solve.h"
#include "cli/process/solvers.h"

bool solve_run(Invocation *invocation, const SolveOptions *options G_GNUC_UNUSED, GError **error)
{
    return solvers_exec(invocation, LIBRARY_FROM_BINARY, 0, error);
}
