/* The default mode: a counter for each path, and frames. */
#include "llvm/modes/mode.h"

const ModeSteps paths_mode = {insert_placeholders, lower_placeholders, .probe = probe_paths};
