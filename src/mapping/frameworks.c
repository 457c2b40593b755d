#include "mapping/frameworks.h"

#include <glib.h>

const TestFramework test_frameworks[] = {
    {"gtest.h", "GTEST_TEST", "googletest", "testing", "Test"},
    {"catch.hpp", "CATCH_REGISTER_LISTENER", "catch2", "Catch", "AutoReg"},
    {"catch_test_macros.hpp", "CATCH_TEST_MACROS_HPP_INCLUDED", "catch2", "Catch", "AutoReg"},
    {"catch_template_test_macros.hpp", "CATCH_TEMPLATE_TEST_MACROS_HPP_INCLUDED", "catch2", "Catch", "AutoReg"},
    {"catch_amalgamated.hpp", "CATCH_AMALGAMATED_HPP_INCLUDED", "catch2", "Catch", "AutoReg"},
    {0},
};

bool hook_is_catch2_version_2(const char *path)
{
    g_autofree char *name = g_path_get_basename(path), *text = NULL;
    return g_str_equal(name, "catch.hpp") && g_file_get_contents(path, &text, NULL, NULL) &&
           strstr(text, "#define CATCH_VERSION_MAJOR 2");
}
