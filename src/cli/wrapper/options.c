#include "cli/wrapper/options.h"

#define OPTION(name, value, text) {.long_name = "footpath-" name, .description = (text), .arg_description = (value)}

#define DERIVED_MODE(...)
static const char mode_names[] =
#define MODE(id, name, ...) "|" #name
#include "model/map/modes.def"
#undef MODE
    ;
static const char mode_help[] = "What to build:"
#define MODE(id, name, help, ...) "\n          " #name ": " help
#include "model/map/modes.def"
    ;

const GOptionEntry wrapper_options[] = {
    OPTION("include", "GLOB", "Probe only source files that match; system headers too, if they do. May repeat"),
    OPTION("exclude", "GLOB", "Leave source files that match without probes. May repeat"),
    OPTION("mode", &mode_names[1], mode_help),
    OPTION("profile", "DATA", "The profile that guides a targeted or optimized build, or a trace's probes"),
    OPTION("callees", NULL,
           "Also count where calls through pointers go, and what sizes memcpy gets, for an optimized build"),
    OPTION("growth", "PERCENT", "The most that an optimized build's copies of paths may add to a file's code (5)"),
    OPTION("flight-recorder", NULL, "Keep only the last part of a trace, beside counts of the whole run"),
    OPTION("log", "edges|paths", "What a trace logs: as few edges as it can (the default), or every path's id"),
    OPTION("cost", "time|cache-misses|mispredictions|page-faults", "Have the program sample this whenever it runs"),
    OPTION("without",
           "cold|routines|loops|placement|superblocks|hyperblocks|separation|constants|dead-code|callees|sizes|"
           "contexts|layout|registers|shared-counts|late-frames|fault-table",
           "Switch off these techniques: the first four are a targeted build's, the next nine an optimized one's, and "
           "the last four make counting cheaper. May be a list"),
    OPTION("cold-share", "PERCENT", "An edge may be cold below this share of its branch (5)"),
    OPTION("cold-limit", "PERCENT", "An edge may be cold up to this share of all paths (0.01)"),
    OPTION("obvious-share", "PERCENT", "A routine or loop is obvious if its usual path has this share (90)"),
    OPTION("loop-turns", "N", "The fewest turns of an obvious loop (8)"),
    OPTION("no-bitcode", NULL, "Leave out the copy of the code that footpath solve needs"),
    OPTION("print-runtime", NULL, "Show the library that a program needs with it on another machine"),
    OPTION("version", NULL, "Show footpath's version; --version shows the compiler's"),
    OPTION("help", NULL, "Show these options"),
    {0},
};

const char wrapper_summary[] = "Take every argument that the compiler takes, and build programs that count their paths";

const char wrapper_details[] =
    "A GLOB matches a whole path, its tail after a slash, or one of the project's folders above the file.\n"
    "-Rpass=footpath says what an optimized build has changed, and -Rpass-missed=footpath what it has not.\n\n"
    "Example:\n  make CC=footpath-cc CXX=footpath-c++ CFLAGS='-O2 --footpath-exclude=third_party'\n";
