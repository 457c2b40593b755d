/* What `footpath` has in place of the solver. */
#include "base/file_names.h"
#include "cli/commands/solve.h"

#include <errno.h>
#include <unistd.h>

bool solve_run(Invocation *invocation, const SolveOptions *options G_GNUC_UNUSED, GError **error)
{
    g_autofree char *solver = file_beside_program(LIBRARY_FROM_BINARY "/llvm-19/footpath-solve");
    execv(solver, invocation->command_line);
    return fail(error, "cannot run %s: %s", solver, g_strerror(errno));
}
