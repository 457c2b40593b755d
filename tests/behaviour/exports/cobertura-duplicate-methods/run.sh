#!/usr/bin/env bash
# A class with a virtual base has two forms of its constructor. In the Cobertura export no class has two methods
# with one name and signature, since Jenkins' coverage plugin rejects such a file.
# shellcheck source=/dev/null
. "$CHECKS"

footpath-c++ main.cpp -o prog
./prog
footpath export cobertura -o coverage.xml
python3 - <<'END'
import sys
from xml.etree import ElementTree

found = False
for one_class in ElementTree.parse("coverage.xml").iter("class"):
    methods = [(method.get("name"), method.get("signature")) for method in one_class.iter("method")]
    found |= any("Reader::Reader" in name or name == "Reader" for name, _ in methods)
    for name, signature in methods:
        if methods.count((name, signature)) > 1:
            sys.exit(f'two methods are named {name} with the signature "{signature}"')
if not found:
    sys.exit("the constructor is not among the methods")
END
