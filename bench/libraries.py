"""What probes cost in a shared library, beside the same code in an executable."""

import statistics
from dataclasses import replace

from overhead import PEERS, TARGETED, run_together, train
from programs import FOOTPATH, PLAIN, Program, Tool, build, progress

TOOLS = PLAIN, FOOTPATH, TARGETED, *(peer for peer in PEERS if peer.flags == ["-fprofile-generate"])


def _build_apart(lua: Program, tool: Tool) -> None:
    """Both keep the program's name, so that a targeted build finds the guide that the whole program left."""
    main = [source for source in lua.sources if source.name == "lua.c"]
    rest = [source for source in lua.sources if source not in main]
    for_library = replace(tool, name=f"{tool.name}-library")
    build(replace(lua, sources=rest, flags=[*lua.flags, "-fPIC", "-shared"]), for_library)
    build(replace(lua, sources=[*main, for_library.folder(lua) / lua.name]), _linked(tool))


def _linked(tool: Tool) -> Tool:
    return replace(tool, name=f"{tool.name}-linked")


def compare_linking(lua: Program, rounds: int) -> None:
    progress("building lua, whole and with a shared library")
    train(lua)
    for tool in TOOLS:
        build(lua, tool)
        _build_apart(lua, tool)
    progress("running lua, whole and with a shared library")
    results = [run_together(lua, [*TOOLS, *map(_linked, TOOLS)]) for _ in range(rounds)]

    def ratio(tool: Tool, baseline: Tool) -> str:
        ratios = (usages[tool.name].processor_seconds / usages[baseline.name].processor_seconds for usages in results)
        return f"{statistics.median(ratios):.2f}"

    print("\n| run time of lua | one executable | shared library | shared, over one executable |\n|---|---:|---:|---:|")
    for tool in TOOLS:
        linked = _linked(tool)
        print(f"| {tool.title} | {ratio(tool, PLAIN)} | {ratio(linked, _linked(PLAIN))} | {ratio(linked, tool)} |")
