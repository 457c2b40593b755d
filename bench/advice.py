"""How many of the paths that `cover` suggests can be taken."""

import re
import subprocess
from pathlib import Path

from checkouts import CJSON, LIBYAML, TINYXML2, Checkout
from programs import BIN, WRAPPERS, Command, ask, progress

SUGGESTION = re.compile(r"^  (\S.*) #(\d+)   \S+:\d+   ", re.M)
WITNESSES = Path(__file__).parent / "witnesses"


def _run_witness(checkout: Checkout, folder: Path) -> None:
    """It takes the suggested paths for which the solver may find no input."""
    source = next(WITNESSES.glob(f"{checkout.package}.*"))
    library = folder / "build" / checkout.library
    if checkout is CJSON:
        # Its tests compile the library after Unity's header, which makes other variants of some functions.
        library = folder / "as_tested.o"
        as_tested = ["-std=c89", "-include", "tests/unity/src/unity.h", "-c", "cJSON.c", "-o", str(library)]
        subprocess.run([WRAPPERS[0], *as_tested], cwd=folder, check=True)
    command: Command = [WRAPPERS[source.suffix == ".cpp"], source, "-I.", "-Iinclude", library, "-o", "witness"]
    subprocess.run([*command, f"-Wl,-rpath,{library.parent}"], cwd=folder, check=True)
    subprocess.run([BIN / "footpath", "run", "--", "./witness"], cwd=folder, check=True, capture_output=True)


def _verdict(folder: Path, name: str, path: str) -> str:
    functions = ask(folder, "show", name.removesuffix("(…)"), "--path", path)["functions"]
    shown = functions[0]["paths"][0]
    return "feasible" if shown["count"] else str(shown.get("verdict", "unknown"))


def measure_advice() -> None:
    print("\n| the first 20 suggestions | `solve` finds an input | a witness runs it | neither | impossible |")
    print("|---|---:|---:|---:|---:|")
    for checkout in CJSON, LIBYAML, TINYXML2:
        folder = checkout.recorded()
        cover = subprocess.run([BIN / "footpath", "cover", "--top=20"], cwd=folder, capture_output=True, text=True)
        suggestions = SUGGESTION.findall(cover.stdout)
        names = [f"--function={name.split('@')[0]}" for name, _ in suggestions]
        ask(folder, "solve", f"build/{checkout.library}", "--timeout=20", *names)
        solved = [_verdict(folder, *suggestion) for suggestion in suggestions].count("feasible")
        _run_witness(checkout, folder)
        found = [_verdict(folder, *suggestion) for suggestion in suggestions]
        for (name, path), verdict in zip(suggestions, found):
            if verdict != "feasible":
                progress(f"{name} #{path} is {verdict}")
        counts = solved, found.count("feasible") - solved, found.count("unknown"), found.count("infeasible")
        print(f"| {checkout.package} | {' | '.join(map(str, counts))} |", flush=True)
