/* What <footpath.h> is under the wrappers. The runtime may not be linked, as in an optimised build. */
#ifndef FOOTPATH_PROBES_H
#define FOOTPATH_PROBES_H

#ifdef __cplusplus
extern "C" {
#endif

enum { FOOTPATH_HARNESS = 1, FOOTPATH_GOOGLETEST, FOOTPATH_CATCH2 };

__attribute__((weak, visibility("default"))) void footpath2_test_begin(const char *footpath_name, int footpath_runner);
__attribute__((weak, visibility("default"))) void footpath2_test_end(int footpath_passed);
__attribute__((weak, visibility("default"))) int footpath2_test_wants_listener(int footpath_runner);

__attribute__((unused)) static __inline__ void footpath_test_begin(const char *footpath_name)
{
    if (footpath2_test_begin)
        footpath2_test_begin(footpath_name, FOOTPATH_HARNESS);
}

__attribute__((unused)) static __inline__ void footpath_end_test(int footpath_passed)
{
    if (footpath2_test_end)
        footpath2_test_end(footpath_passed);
}

#define footpath_test_end(passed) footpath_end_test(!!(passed))

#ifdef __cplusplus
}
#endif

#endif
