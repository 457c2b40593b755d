/* A recorder that holds its findings in memory has a socket in the data folder. Connecting makes it write them. */
#pragma once

#include <stdbool.h>

/* Returns a listening descriptor that does not block; or -1, if the folder can have no socket. */
int live_recorder_open(const char *folder);
void live_recorder_close(const char *folder, int listener);

/* Returns once each that is running has written what it has, or after a minute. */
void live_recorders_ask(const char *folder);
