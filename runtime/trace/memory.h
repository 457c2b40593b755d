/* The memory mode's part of a thread's stream. */
#pragma once

/* The calling thread's scratch memory has gone. */
void memory_forget_scratch(void);

/* Writes the events that it has gathered to its chunk. */
void memory_flush(void);
