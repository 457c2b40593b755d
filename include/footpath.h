/*
 * Tells footpath where each test of your own harness begins and ends, so that it gets a run of its own:
 *
 *     footpath_test_begin("empty input");
 *     footpath_test_end(parse("") == NULL);
 *
 * Without footpath's wrappers the calls only evaluate their arguments. You may copy this file into your project.
 */
#ifndef FOOTPATH_H
#define FOOTPATH_H

#ifdef __has_include
#if __has_include(<footpath-probes.h>)
#include <footpath-probes.h>
#endif
#endif

#ifndef FOOTPATH_PROBES_H
#define footpath_test_begin(name) ((void)(name))
#define footpath_test_end(passed) ((void)(passed))
#endif

#endif
