"""Where the two reports of a file differ, and the class of each difference, as in docs/guides/coverage.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path

from reports import Branch, Function, OurFile, PeerFile


class Cause(Enum):
    NO_STATEMENT = "no statement starts on the line"
    MACRO_DEFINITION = "the line is in a macro's definition"
    CANNOT_RUN = "the code can never run"
    OTHER_REGION = "llvm-cov counts what comes before"
    LEFT_EARLY = "a call did not return"
    NO_DECISION = "the branch is no decision"
    UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class Difference:
    path: Path
    line: int
    kind: str
    what: str
    cause: Cause


NOT_CODE = re.compile(r'''//.*?$|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'''', re.M | re.S)
NO_STATEMENT = re.compile(
    r"\}\s*\w+.*;|([{}();,]|else|try|do|\s)*(catch\s*\(.*\)\s*\{?\s*\}?|while\s*\((0|false)\);?)?|"
    r"\s*(#|using\b|typedef\b|static_assert\b|enum\b|struct\b|class\b|union\b|extern\b|p(ublic|rivate):).*"
)

NEVER_RETURNS = re.compile(r"\w*(assert\(false|throw\b)", re.I)
LABEL = re.compile(r"(^\w+|\bcase\b.*):$")


class Comparison:
    def __init__(self, path: Path, ours: OurFile, peer: PeerFile) -> None:
        self.path, self.ours, self.peer = path, ours, peer

    @cached_property
    def text(self) -> list[str]:
        """By line number, with comments gone and literals emptied."""
        def blank(match: re.Match[str]) -> str:
            return ("" if match[0][0] == "/" else '""') + "\n" * match[0].count("\n")

        return ["", *(line.strip() for line in NOT_CODE.sub(blank, self.path.read_text("latin-1")).split("\n"))]

    def _function_at(self, line: int) -> Function | None:
        around = [each for each in self.peer.functions if each.line <= line <= each.end_line]
        return max(around, key=lambda function: function.line) if around else None

    def _is_in_macro(self, line: int) -> bool:
        while self.text[line - 1].endswith("\\"):
            line -= 1
        return bool(re.match(r"#\s*define", self.text[line]))

    def _statement_start(self, line: int) -> int:
        before = line - 1
        while before and (not self.text[before] or self.text[before].startswith("#")):
            before -= 1
        previous = self.text[before]
        is_list = previous.endswith(("= {", "({", "},")) or self.text[line].endswith((",", "};", "})", "});"))
        if not before or previous.endswith((";", "}", "else")) or LABEL.search(previous):
            return line
        if previous.endswith("{") and not is_list:
            return line
        start = self._statement_start(before)
        is_head = re.match(r"(\}\s*)?(else\s+)?(if|for|while)\b", self.text[start]) and previous.endswith(")")
        return line if is_head and self._is_balanced(start, before) else start

    def _is_balanced(self, first: int, last: int) -> bool:
        text = "".join(self.text[first:last + 1])
        return text.count("(") == text.count(")")

    def _was_left_early(self, line: int) -> bool:
        function = self._function_at(line)
        names = [each.line for each in self.ours.functions if function and each.line <= function.line]
        return max(names, default=0) in self.ours.unfinished

    def _is_in_type(self, line: int) -> bool:
        depth = 0
        while line > 1 and depth >= 0:
            line -= 1
            depth += self.text[line].count("}") - self.text[line].count("{")
        head = self.text[line] if self.text[line] != "{" else self.text[line - 1]
        return bool(re.match(r"(static |const |typedef )*(struct|union|class|enum)\b[^(]*$", head))

    def _cannot_run(self, line: int) -> bool:
        """clang made no machine code for it, although it did for the function; or it may be preprocessed away."""
        function = self._function_at(line)
        if not function or line in self.peer.code:
            return False
        above = self.text[function.line:line]
        opened, closed = (sum(bool(re.match(word, text)) for text in above) for word in (r"#\s*if", r"#\s*endif"))
        is_compiled = any(each in self.peer.code for each in range(function.line, function.end_line + 1))
        return is_compiled or opened > closed or bool(NEVER_RETURNS.match(self.text[line - 1]))

    def _cause_of_missing_line(self, line: int) -> Cause:
        if self._is_in_macro(line):
            return Cause.MACRO_DEFINITION
        if NO_STATEMENT.fullmatch(self.text[line]) or self._statement_start(line) != line or self._is_in_type(line):
            return Cause.NO_STATEMENT
        return Cause.CANNOT_RUN if self._cannot_run(line) else Cause.UNEXPLAINED

    def _cause_of_other_count(self, line: int) -> Cause:
        if self._was_left_early(line):
            return Cause.LEFT_EARLY
        # Its own region for the statement may say what footpath does.
        starting = [region for region in self.peer.regions if region[0] == line]
        around = max((region for region in self.peer.regions if region[0] < line <= region[2]), default=None)
        own = starting or ([around] if around else [])
        agrees = any(bool(self.peer.regions[region]) == bool(self.ours.lines[line]) for region in own)
        return Cause.OTHER_REGION if agrees else Cause.UNEXPLAINED

    def lines(self) -> Iterator[Difference]:
        for line, count in sorted(self.peer.lines.items()):
            ours = self.ours.lines.get(line)
            if ours is None and not count:
                yield Difference(self.path, line, "line", "never run, and missing", self._cause_of_missing_line(line))
            elif ours is not None and bool(ours) != bool(count):
                yield Difference(self.path, line, "line", f"{ours} against {count}", self._cause_of_other_count(line))

    def functions(self, unrun_symbols: set[str]) -> Iterator[Difference]:
        for function in self.peer.functions:
            if function.has_run or function.symbols & unrun_symbols:
                continue
            start = self._statement_start(function.line)
            if not any(start <= each.line <= function.line and not each.has_run for each in self.ours.functions):
                yield Difference(self.path, function.line, "function", min(function.symbols), Cause.UNEXPLAINED)

    def _lines_of(self, branch: Branch) -> range:
        function = self._function_at(branch.line)
        if branch.is_case and function:
            return range(function.line, branch.line + 1)
        end = branch.end[0]
        while branch.is_in_macro and not self._is_balanced(branch.line, end) and end + 1 < len(self.text):
            end += 1
        return range(branch.line if branch.is_in_macro else self._statement_start(branch.line), end + 1)

    def branches(self) -> Iterator[Difference]:
        """Each of llvm-cov's untaken outcomes must have one of its own among footpath's, on the same statement."""
        left = self.ours.untaken.copy()
        waiting = [branch for branch in sorted(self.peer.branches) for _ in range(branch.untaken)]
        for is_decision, is_near in (True, True), (True, False), (False, False):
            unmatched = []
            for branch in sorted(waiting, key=lambda each: each.is_case):
                lines = [branch.line] * (not branch.is_case) if is_near else reversed(self._lines_of(branch))
                line = next((line for line in lines if left[line] and branch.is_decision == is_decision), None)
                if line:
                    left[line] -= 1
                else:
                    unmatched.append(branch)
            waiting = unmatched
        for branch in waiting:
            cause = self._cause_of_branch(branch)
            yield Difference(self.path, branch.line, "branch", f"column {branch.start[1]}", cause)

    def _cause_of_branch(self, branch: Branch) -> Cause:
        if self._is_in_macro(branch.line):
            return Cause.MACRO_DEFINITION
        # A switch on a template's argument is none either; its cases are lines that never ran.
        is_fixed = branch.is_case and self.ours.lines.get(branch.line) == 0 and self._cannot_run(branch.line)
        if is_fixed or not branch.is_decision:
            return Cause.NO_DECISION
        columns = self.peer.code.get(branch.line, set())
        if max(columns) < branch.start[1] if columns else self._cannot_run(branch.line):
            return Cause.CANNOT_RUN
        return Cause.LEFT_EARLY if self._was_left_early(branch.line) else Cause.UNEXPLAINED
