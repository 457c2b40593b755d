// The plugin includes this after Catch2's header. In a file that has a test, it has footpath_listen run at the start.
#pragma once

#include <footpath-probes.h>

#if defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#define FOOTPATH_CATCH2_BASE TestEventListenerBase
#define FOOTPATH_CATCH2_NAME(test) test.name
#define FOOTPATH_CATCH2_TITLE
#else
#ifndef CATCH_AMALGAMATED_HPP_INCLUDED
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif
#define FOOTPATH_CATCH2_BASE EventListenerBase
#define FOOTPATH_CATCH2_NAME(test) ::std::string(test.name)
#define FOOTPATH_CATCH2_TITLE ("footpath")
#endif

// Version 2 lays its listeners out by a macro that a project may define in only some files, so each file has its own.
namespace footpath_catch2
{
namespace
{

struct footpath_listener : ::Catch::FOOTPATH_CATCH2_BASE {
    using FOOTPATH_CATCH2_BASE::FOOTPATH_CATCH2_BASE;

    void testCaseStarting(const ::Catch::TestCaseInfo &footpath_test) override
    {
        footpath2_test_begin(FOOTPATH_CATCH2_NAME(footpath_test).c_str(), FOOTPATH_CATCH2);
    }

    void testCaseEnded(const ::Catch::TestCaseStats &footpath_stats) override
    {
        footpath2_test_end(!footpath_stats.totals.testCases.failed);
    }
};

} // namespace

static inline void footpath_listen()
{
    if (footpath2_test_wants_listener && footpath2_test_wants_listener(FOOTPATH_CATCH2))
        const ::Catch::ListenerRegistrar<footpath_listener> footpath_registrar FOOTPATH_CATCH2_TITLE;
}

} // namespace footpath_catch2
