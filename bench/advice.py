"""How many of the paths that `cover` suggests can be taken."""

import re
import subprocess
from collections import Counter

from checkouts import CJSON, JANSSON, LIBYAML, TINYXML2
from programs import BIN, ask, progress

SUGGESTION = re.compile(r"^  (\S.*) #(\d+)   \S+:(\d+)   ", re.M)


def measure_advice() -> None:
    print("\n| the first 20 suggestions | `solve` finds an input | it cannot tell | impossible |\n|---|---:|---:|---:|")
    for checkout in CJSON, LIBYAML, TINYXML2, JANSSON:
        folder = checkout.recorded()
        text = subprocess.run(
            [BIN / "footpath", "cover", "--top=20"], cwd=folder, capture_output=True, text=True
        ).stdout
        suggestions = SUGGESTION.findall(text)
        names = [f"--function={name.split('@')[0]}" for name, _, _ in suggestions]
        solved = ask(folder, "solve", f"build/{checkout.library}", "--timeout=20", *names)["functions"]
        verdicts = {(str(one["line"]), path["id"]): path["verdict"] for one in solved for path in one["paths"]}
        found = [verdicts.get((line, path), "unknown") for _, path, line in suggestions]
        for (name, path, _), verdict in zip(suggestions, found):
            if verdict != "feasible":
                progress(f"{name} #{path} is {verdict}")
        counts = Counter(found)
        print(
            f"| {checkout.package} | {counts['feasible']} | {counts['unknown']} | {counts['infeasible']} |", flush=True
        )
