/* PathEvents, for people. */
#pragma once

#include "analysis/spectra/events.h"
#include "render/text/console.h"

/* A line for each, after `indent` spaces. */
void print_events(const Console *console, const GArray *events, int indent);

/* A decision's text, or "(the function is called)". Both are for g_free. */
char *path_event_text(PathEvent event);

char *path_event_outcome(PathEvent event);
