/* Writes a sequence as the draft of a test. */
#pragma once

#include "solve/explore/sequence.h"

/* `code` is the unit whose file it goes in. Calls from `body_count` on only free. The last of the rest may throw. */
char *sequence_draft(const CallSequence *sequence, guint body_count, bool throws, const Code *code);

/* Whether nothing in its calls looks like a broken precondition: a null, an object that was never set up, or two that
 * may have to be related. */
bool sequence_is_fair(const CallSequence *sequence);
