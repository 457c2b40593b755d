// Sampled stacks as a flame graph, and a function's callers and callees.
import { functionsByLink, index } from "./data.js";
import { classes, html } from "./dom.js";
import { linkTo, linkToFunction } from "./links.js";
import { counted, functionLink, grouped, note, shareText } from "./parts.js";

const narrowestBox = 0.002;

/** @param {import("./data.js").FlameBox[]} boxes */
function childrenOf(boxes) {
    const children = boxes.map(() => /** @type {number[]} */ ([]));
    for (let at = 1; at < boxes.length; at++) children[boxes[at].parent].push(at);
    for (const list of children) list.sort((left, right) => boxes[right].total - boxes[left].total);
    return children;
}

/** A path leads to its source. Any other box widens to fill the graph. @param {import("./data.js").FlameBox} box @param {number} at */
function flameBox(box, at) {
    const opens = box.path && box.link && functionsByLink.has(box.link);
    return html(
        "a",
        {
            class: classes("flame", box.path ? "of-path" : !box.link && at > 0 && "of-library"),
            href: opens ? linkToFunction(box.link ?? "", { path: box.path }) : linkTo({ view: "flames", box: at }),
            title: `${box.name}\n${shareText(box.total)}, ${box.amount}`,
        },
        box.name,
    );
}

/** @param {import("./data.js").FlameBox[]} boxes @param {number} root */
function flameGraph(boxes, root) {
    const children = childrenOf(boxes);
    const above = [];
    for (let at = root; at > 0; at = boxes[at].parent) above.unshift(boxes[at].parent);
    const placed = above.map((at, row) => ({ at, row, left: 0, width: 1 }));
    for (const waiting = [{ at: root, row: above.length, left: 0, width: 1 }]; waiting.length;) {
        const [next] = waiting.splice(-1);
        placed.push(next);
        let left = next.left;
        for (const at of children[next.at]) {
            const width = boxes[at].total / boxes[root].total;
            if (width >= narrowestBox) waiting.push({ at, row: next.row + 1, left, width });
            left += width;
        }
    }
    placed.sort((first, second) => first.row - second.row || first.left - second.left);
    const elements = placed.map(({ at, row, left, width }) => {
        const element = flameBox(boxes[at], at);
        element.style.cssText = `--row: ${row}; left: ${100 * left}%; width: ${100 * width}%`;
        return element;
    });
    return html("div", { class: "flames", style: `--rows: ${placed[placed.length - 1].row + 1}` }, elements);
}

/** @param {string[]} headings @param {import("./dom.js").Child[][]} rows @param {number} figures How many columns hold numbers. */
function callTable(headings, rows, figures) {
    const cell =
        (/** @type {"th" | "td"} */ tag) => (/** @type {import("./dom.js").Child} */ text, /** @type {number} */ at) =>
            html(tag, { class: at < figures ? "amount" : null }, text);
    return html(
        "table",
        { class: "calls" },
        html("thead", {}, html("tr", {}, headings.map(cell("th")))),
        html(
            "tbody",
            {},
            rows.map((row) => html("tr", {}, row.map(cell("td")))),
        ),
    );
}

/** @type {import("./links.js").View} */
export const flames = {
    name: "flames",
    tab: Boolean(index.flames) && "Flame graph",
    draw(place) {
        if (!index.flames) return html("main", { class: "column" }, note("This page has no samples."));
        const { by, summary, boxes, hottest } = index.flames;
        const rows = hottest.map((row) => [
            shareText(row.self),
            shareText(row.total),
            row.calls ?? "?",
            functionLink(row.link, row.name),
            row.caller && functionLink(row.caller.link, row.caller.name),
        ]);
        return html(
            "main",
            { class: "column" },
            html(
                "section",
                {},
                html("h2", {}, `Where the ${by} went`),
                html(
                    "p",
                    { class: "faint" },
                    `${summary} Each box lies below its caller. Choose a function to widen it, or a path (#) to see it on the source. Dashed boxes have no probes.`,
                ),
                html(
                    "div",
                    { class: "card" },
                    flameGraph(boxes, Object.hasOwn(boxes, Number(place.box)) ? Number(place.box) : 0),
                ),
            ),
            html(
                "section",
                {},
                html("h2", {}, "Functions"),
                html(
                    "div",
                    { class: "card" },
                    callTable(["own", "total", "calls", "function", "mostly called by"], rows, 3),
                ),
            ),
        );
    },
};

/** @param {string} heading @param {import("./data.js").Arcs} side @param {string} unnamedText @param {boolean} hasSamples */
function arcTable(heading, { arcs, count, unnamed }, unnamedText, hasSamples) {
    const rows = arcs.map((arc) => [shareText(arc.total ?? 0), arc.calls ?? "?", functionLink(arc.link, arc.name)]);
    if (count > arcs.length) rows.push(["", "", `and ${grouped(count - arcs.length)} more`]);
    if (unnamed) rows.push(["", grouped(unnamed), unnamedText]);
    const skipped = hasSamples ? 0 : 1;
    return (
        rows.length > 0 &&
        callTable(
            ["total", "calls", heading].slice(skipped),
            rows.map((row) => row.slice(skipped)),
            2 - skipped,
        )
    );
}

/** @param {import("./data.js").Calls} calls */
export function drawCalls({ self, total, callers, callees }) {
    const shares =
        total === null
            ? ""
            : `; ${shareText(self ?? 0)} of the ${index.flames?.by} is its own, ${shareText(total)} with callees`;
    return html(
        "details",
        { class: "arcs" },
        html("summary", {}, `${counted(callers.count, "caller")}, ${counted(callees.count, "callee")}${shares}`),
        arcTable("caller", callers, "through a pointer, or from code without probes", total !== null),
        arcTable("callee", callees, "through a pointer", total !== null),
    );
}
