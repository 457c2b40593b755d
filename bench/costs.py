"""What measured time makes of a cache miss, and what measuring costs."""

from programs import HERE, PLAIN, WRAPPERS, Program, Tool, ask, build, run

TIMED = Tool("timed", "", WRAPPERS, ["--footpath-cost=time"])


def rank_a_cache_miss() -> None:
    program = Program("chase", [HERE / "chase.c"], [], [[]])
    build(program, TIMED)
    run(program, TIMED)
    for by in "work", "time":
        ranked = ", then ".join(
            f"{path['cost']} instructions and {path['time_ns'] / path['count']:.1f} ns"
            for path in ask(TIMED.folder(program), "report", "--by", by)["functions"][0]["paths"]
        )
        print(f"| the two paths of `bench/chase.c`, by {by} | {ranked} |")


def measure_timing(program: Program) -> None:
    """Ideally the paths' times would add up to what the plain program takes."""
    seconds = []
    for tool in PLAIN, TIMED:
        build(program, tool)
        seconds.append(run(program, tool)[0].seconds)
    functions = ask(TIMED.folder(program), "report")["functions"]
    charged = sum(path.get("time_ns", 0) for function in functions for path in function["paths"]) / 1e9
    print(
        f"| `--footpath-cost=time` on {program.name}, over plain: run time, and the paths' times added up"
        f" | {seconds[1] / seconds[0]:.1f}, {charged / seconds[0]:.1f} |"
    )
