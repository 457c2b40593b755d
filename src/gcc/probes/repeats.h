/* Inlining puts counts of one path side by side, where each would wait for the one before. */
#pragma once

/* Makes one addition of those that nothing can come between. */
void merge_repeated_counts(void);
