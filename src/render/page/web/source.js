// A function's source with its counts, and one path lit.
import { filesByName, index } from "./data.js";
import { classes, html } from "./dom.js";
import { linkToFile, markOf } from "./links.js";
import { remarkText } from "./listing.js";
import { counted, isSameDecision, outcomeOf } from "./parts.js";

const longestUnfolded = 150;
const contextLines = 3;

/** @param {import("./data.js").Decision} decision @param {import("./data.js").Path} path */
function choiceOf(decision, path) {
    const isIt = (/** @type {import("./data.js").Decision} */ other) => isSameDecision(other, decision);
    const remark = path.conflict?.some(isIt)
        ? "conflicts"
        : !path.conflict && path.nearest && path.differences?.some(isIt) && "differs";
    return html(
        "span",
        { class: classes("choice", remark && "marked") },
        decision.text,
        " → ",
        outcomeOf(decision),
        remark && ` (${remark})`,
    );
}

/**
 * @param {import("./data.js").Row} row @param {import("./data.js").Part} part @param {import("./data.js").Path | undefined} path
 * @param {{isLit: boolean, isTarget: boolean, remarks: string[], counts: (string | undefined)[]}} about It has a count for each side.
 */
function drawRow([line, text, times], part, path, { isLit, isTarget, remarks, counts }) {
    const made =
        isLit && path ? path.decisions.filter((decision) => decision.line === line && decision.file === part.file) : [];
    return html(
        "tr",
        { class: classes(isLit && "lit", times === "0" && "unrun", isTarget && "target"), "data-line": line },
        counts.map((count) => html("td", { class: "times" }, count === "0" ? "✗ 0" : count)),
        html(
            "td",
            { class: "number" },
            filesByName.has(part.name) ? html("a", { href: linkToFile(part.name, line), tabindex: -1 }, line) : line,
        ),
        html("td", { class: "pointer" }, isTarget ? "◆" : isLit && "▶"),
        html(
            "td",
            { class: "text" },
            text,
            path &&
                made.length > 0 &&
                html(
                    "div",
                    { style: `margin-left: ${Math.max(0, text.search(/\S/))}ch` },
                    made.map((decision) => choiceOf(decision, path)),
                ),
            remarks.map((remark) => html("div", { class: "unshown" }, html("b", {}, "MC/DC "), remarkText(remark))),
        ),
    );
}

/** @param {number} count @param {number} gutter How many columns come before the text. @param {() => HTMLElement[]} drawHidden */
function drawFold(count, gutter, drawHidden) {
    const button = html("button", { class: "more" }, `⋯ ${counted(count, "line")}`);
    const row = html("tr", { class: "fold" }, html("td", { colspan: gutter }), html("td", {}, button));
    button.onclick = () => {
        for (const hidden of drawHidden()) row.before(hidden);
        row.remove();
    };
    return row;
}

/**
 * A long part is folded away from the path.
 * @param {import("./function.js").Subject} subject @param {number} number Which of its parts.
 * @param {import("./data.js").Path | undefined} path @param {string[]} marks
 */
function drawPart({ detail, both }, number, path, marks) {
    const { parts, unshown = [] } = detail;
    const [part, lit] = [parts[number], new Set(path?.lines[number])];
    // The same code may stand on other lines in the other side's source.
    const counts = (both ?? [detail]).map((side) => {
        const counted = (/** @type {import("./data.js").Row[]} */ rows) => rows.filter((row) => row[2]);
        const theirs = counted(side.parts[number]?.rows ?? []);
        const own = counted(part.rows);
        return new Map(own.length === theirs.length ? own.map((row, at) => [row, theirs[at][2]]) : []);
    });
    const remarksAt = (/** @type {number} */ line) =>
        unshown.filter((remark) => remark.line === line && remark.file === part.file).map(({ text }) => text);
    const names = part.file ? [part.name, part.file] : [undefined];
    const isTarget = (/** @type {number} */ line) => names.some((file) => marks.includes(markOf({ file, line })));
    const draw = (/** @type {import("./data.js").Row[]} */ rows) =>
        rows.map((row) =>
            drawRow(row, part, path, {
                isLit: lit.has(row[0]),
                isTarget: isTarget(row[0]),
                remarks: remarksAt(row[0]),
                counts: counts.map((side) => side.get(row)),
            }),
        );
    const near = new Set(
        part.rows
            .filter(([line], at) => !at || lit.has(line) || isTarget(line))
            .flatMap(([line]) => Array.from({ length: 2 * contextLines + 1 }, (_, at) => line - contextLines + at)),
    );
    const isShown = (/** @type {number} */ at) =>
        !path || part.rows.length <= longestUnfolded || near.has(part.rows[at][0]);
    const body = html(
        "tbody",
        {},
        part.file && html("tr", {}, html("th", { colspan: counts.length + 3, scope: "rowgroup" }, `in ${part.name}`)),
    );
    for (let start = 0, end = 0; start < part.rows.length; start = end) {
        while (end < part.rows.length && isShown(end) === isShown(start)) end++;
        const rows = part.rows.slice(start, end);
        for (const row of isShown(start) || rows.length <= contextLines
            ? draw(rows)
            : [drawFold(rows.length, counts.length + 2, () => draw(rows))])
            body.append(row);
    }
    return body;
}

/** @param {import("./function.js").Subject} subject @param {import("./data.js").Path | undefined} path @param {string[]} marks Each from markOf. */
export function drawSource(subject, path, marks) {
    const sides = [index.diff?.first, index.diff?.second].map((name) =>
        html("th", { scope: "col", title: name }, name),
    );
    return html(
        "table",
        { class: "source" },
        subject.both && html("thead", {}, html("tr", {}, sides, html("td", { colspan: 3 }))),
        subject.detail.parts.map((_, number) => drawPart(subject, number, path, marks)),
    );
}
