// The plugin includes this after <gtest/gtest.h>. In a file that has a test, it has footpath_listen run at the start.
#pragma once

#include <footpath-probes.h>

namespace footpath_googletest
{

struct footpath_listener : ::testing::EmptyTestEventListener {
    void OnTestStart(const ::testing::TestInfo &footpath_test) override
    {
#ifdef TYPED_TEST_SUITE
        const ::std::string footpath_suite = footpath_test.test_suite_name();
#else
        const ::std::string footpath_suite = footpath_test.test_case_name();
#endif
        footpath2_test_begin((footpath_suite + "." + footpath_test.name()).c_str(), FOOTPATH_GOOGLETEST);
    }

    void OnTestEnd(const ::testing::TestInfo &footpath_test) override
    {
        footpath2_test_end(!footpath_test.result()->Failed());
    }
};

inline void footpath_listen()
{
    if (footpath2_test_wants_listener && footpath2_test_wants_listener(FOOTPATH_GOOGLETEST))
        ::testing::UnitTest::GetInstance()->listeners().Append(new footpath_listener);
}

} // namespace footpath_googletest
