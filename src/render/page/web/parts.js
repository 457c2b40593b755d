// Small pieces that several views show.
import { functionsByLink, kinds } from "./data.js";
import { html } from "./dom.js";
import { linkToFunction, markOf } from "./links.js";
import { term } from "./terms.js";

/** @param {number} number */
export function grouped(number) {
    return number.toLocaleString("en");
}

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
    return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} share From 0 to 1. */
export function shareText(share) {
    return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/** @param {number | null} percent */
export function percentText(percent) {
    return percent === null ? "–" : `${percent.toFixed(1)}%`;
}

/** @param {number} share @param {string} kind */
export function bar(share, kind = "") {
    return html(
        "span",
        { class: `bar ${kind}`, "aria-hidden": true },
        html("span", { style: `width: ${100 * share}%` }),
    );
}

/** For a title. @param {import("./data.js").Figures} figures @param {number} first The first kind to list. @param {boolean} isOfMany */
export function figureList(figures, first, isOfMany) {
    return figures.flatMap(([percent, ratio], kind) => {
        if (percent === null || kind < first) return [];
        const name = kinds[kind] === "paths" && !isOfMany ? term("score", "path score") : term(kinds[kind]);
        return html("span", { title: ratio }, html("b", {}, percentText(percent)), " ", name);
    });
}

/** @param {import("./data.js").Decision} decision */
export function outcomeOf(decision) {
    return html("b", { class: "outcome" }, decision.label ?? decision.outcome);
}

/** @param {import("./data.js").Decision} left @param {import("./data.js").Decision} right */
export function isSameDecision(left, right) {
    return (
        left.file === right.file &&
        left.line === right.line &&
        left.column === right.column &&
        left.text === right.text &&
        left.outcome === right.outcome
    );
}

/** For a line that is not in its function's file. @param {{file?: string}} place */
export function otherFileText({ file }) {
    return file ? ` in ${file.split("/").at(-1)}` : "";
}

/** @param {import("./data.js").Decision[]} decisions */
export function decisionList(decisions) {
    const item = (/** @type {import("./data.js").Decision} */ decision) =>
        html(
            "li",
            {},
            html("span", { class: "number" }, decision.line),
            html(
                "span",
                {},
                html("code", {}, decision.text),
                " ",
                outcomeOf(decision),
                decision.file && html("span", { class: "faint", title: decision.file }, otherFileText(decision)),
            ),
        );
    return decisions.length > 0 && html("ul", { class: "decisions" }, decisions.map(item));
}

/**
 * A link, unless the page leaves the function out.
 * @param {string | null} link @param {string} text @param {import("./links.js").Within} within
 */
export function functionLink(link, text, within = {}) {
    return link && (within.side || functionsByLink.has(link))
        ? html("a", { class: "name", href: linkToFunction(link, within) }, text)
        : html("span", { class: "name" }, text);
}

/**
 * A function's name, which leads to a path with some lines marked, and its place.
 * @param {import("./data.js").Located} located @param {string | null} path @param {{line: number, file?: string}[]} marked
 * @param {string} [side]
 */
export function placeOf(located, path, marked, side) {
    const own = functionsByLink.get(located.link ?? "")?.file;
    const marks = marked.map(({ file, line }) => markOf({ file: file === own ? undefined : file, line }));
    return [
        functionLink(located.link, located.function, { side, path, line: marks.join() }),
        html("span", { class: "faint" }, ` ${located.file}:${located.line}`),
    ];
}

/** @param {string} text */
export function note(text) {
    return html("p", { class: "note" }, text[0].toUpperCase() + text.slice(1));
}

/** "3×". Where there is no count it is "ran". @param {string} times */
export function timesText(times) {
    return times === "ran" ? times : `${times}×`;
}
