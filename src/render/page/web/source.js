// A function's source with its counts, and one path lit.
import { classes, html } from "./dom.js";
import { markOf } from "./links.js";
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

/** @param {import("./data.js").Row} row @param {import("./data.js").Part} part @param {import("./data.js").Path | undefined} path @param {boolean} isLit @param {boolean} isTarget @param {string[]} remarks */
function drawRow([line, text, times], part, path, isLit, isTarget, remarks) {
    const made =
        isLit && path ? path.decisions.filter((decision) => decision.line === line && decision.file === part.file) : [];
    return html(
        "tr",
        { class: classes(isLit && "lit", times === "0" && "unrun", isTarget && "target"), "data-line": line },
        html("td", { class: "times" }, times === "0" ? "✗ 0" : times),
        html("td", { class: "number" }, line),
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
            remarks.map((remark) => html("div", { class: "unshown" }, html("b", {}, "MC/DC "), remark)),
        ),
    );
}

/** @param {number} count @param {() => HTMLElement[]} drawHidden */
function drawFold(count, drawHidden) {
    const button = html("button", { class: "more" }, `⋯ ${counted(count, "line")}`);
    const row = html("tr", { class: "fold" }, html("td", { colspan: 3 }), html("td", {}, button));
    button.onclick = () => {
        for (const hidden of drawHidden()) row.before(hidden);
        row.remove();
    };
    return row;
}

/**
 * A long part is folded away from the path.
 * @param {import("./data.js").Part} part @param {import("./data.js").Path | undefined} path @param {Set<number>} lit @param {string[]} marks
 * @param {import("./data.js").Detail["unshown"]} unshown
 */
function drawPart(part, path, lit, marks, unshown) {
    const remarksAt = (/** @type {number} */ line) =>
        unshown.filter((remark) => remark.line === line && remark.file === part.file).map(({ text }) => text);
    const names = part.file ? [part.name, part.file] : [undefined];
    const isTarget = (/** @type {number} */ line) => names.some((file) => marks.includes(markOf({ file, line })));
    const draw = (/** @type {import("./data.js").Row[]} */ rows) =>
        rows.map((row) => drawRow(row, part, path, lit.has(row[0]), isTarget(row[0]), remarksAt(row[0])));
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
        part.file && html("tr", {}, html("th", { colspan: 4, scope: "rowgroup" }, `in ${part.name}`)),
    );
    for (let start = 0, end = 0; start < part.rows.length; start = end) {
        while (end < part.rows.length && isShown(end) === isShown(start)) end++;
        const rows = part.rows.slice(start, end);
        for (const row of isShown(start) || rows.length <= contextLines
            ? draw(rows)
            : [drawFold(rows.length, () => draw(rows))])
            body.append(row);
    }
    return body;
}

/** @param {import("./data.js").Detail} detail @param {import("./data.js").Path | undefined} path @param {string[]} marks Each from markOf. */
export function drawSource(detail, path, marks) {
    return html(
        "table",
        { class: "source" },
        detail.parts.map((part, at) => drawPart(part, path, new Set(path?.lines[at]), marks, detail.unshown)),
    );
}
