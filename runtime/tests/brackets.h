/* Tests that begin and end inside this process. */
#pragma once

/* After fork, with the runtime's lock: all that the child counts is the test's that was running. */
void tests_enter_child(void);
