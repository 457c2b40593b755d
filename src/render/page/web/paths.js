// A function's list of paths, and what is known of the chosen one.
import { index } from "./data.js";
import { html } from "./dom.js";
import { linkToFunction } from "./links.js";
import { bar, counted, decisionList, grouped, isSameDecision, shareText } from "./parts.js";
import { term } from "./terms.js";

/** @typedef {import("./function.js").Subject} Subject */

const verdictTitles = { feasible: "✓ feasible", infeasible: "∅ impossible", unknown: "? unknown" };

const mostCompared = 24;

/**
 * The likest of the heavier paths that have the same start and end, and what this one does that it does not.
 * @param {import("./data.js").Path} path @param {import("./data.js").Path[]} before
 */
function unlike(path, before) {
    return before
        .filter(({ summary }) => summary === path.summary)
        .slice(0, mostCompared)
        .map((other) => ({
            nearest: other.id,
            differences: path.decisions.filter((one) => !other.decisions.some((made) => isSameDecision(made, one))),
        }))
        .sort((first, second) => first.differences.length - second.differences.length)
        .at(0);
}

/** @param {import("./data.js").Path} path @param {import("./data.js").Path[]} before */
function captionOf(path, before) {
    const { nearest, differences } = (path.nearest ? path : unlike(path, before)) ?? {};
    if (!differences?.length) return path.summary;
    const [first, ...rest] = differences;
    return `as #${nearest}, but ${first.text} → ${first.label ?? first.outcome}${rest.length ? `, +${rest.length}` : ""}`;
}

/** The first side's count and the second's. @param {Subject} subject @param {import("./data.js").Path} path */
function timesBySide({ side }, { times, other_times }) {
    return side === "first" ? [times, other_times] : [other_times, times];
}

/** @param {Subject} subject @param {import("./data.js").Path} path @param {import("./data.js").Path[]} before */
function pathItem(subject, path, before) {
    const { link, side, both } = subject;
    const times = both ? timesBySide(subject, path).join("× → ") : path.times;
    const figure =
        path.share === undefined
            ? html("span", { class: "tag" }, path.verdict ? verdictTitles[path.verdict] : "not run")
            : html("span", {}, html("span", { class: "faint" }, `${times}× `), !both && shareText(path.share));
    return html(
        "li",
        {},
        html(
            "a",
            { href: linkToFunction(link, { side, path: path.id }), "data-path": path.id },
            html("span", { class: "heading" }, html("b", {}, `#${path.id}`), figure),
            path.share !== undefined && bar(path.share, "hot"),
            html("span", { class: "faint" }, captionOf(path, before)),
        ),
    );
}

/** @param {Subject} subject */
export function drawPathList(subject) {
    const { detail } = subject;
    const { missing = [], impossible: impossibleCount = 0 } = detail;
    if (!detail.holds_paths) return [html("p", { class: "faint caption" }, "An edge profile holds no paths.")];
    const unlisted = detail.path_count - detail.paths.length;
    const group = (/** @type {string} */ title, /** @type {import("./data.js").Path[]} */ paths) =>
        paths.length
            ? [
                  html("h3", {}, title),
                  html(
                      "ol",
                      {},
                      paths.map((path, at) => pathItem(subject, path, paths.slice(0, at))),
                  ),
              ]
            : [];
    const impossible = missing.filter((path) => path.verdict === "infeasible");
    return [
        ...group(`${counted(detail.path_count, "path")} ran`, detail.paths),
        unlisted > 0 && html("p", { class: "faint caption" }, `${grouped(unlisted)} lighter ones are not listed.`),
        detail.cold > 0 &&
            html(
                "p",
                { class: "faint caption" },
                `Cold paths ran ${counted(detail.cold, "time")}, and are not told apart.`,
            ),
        ...group(
            "To test next",
            missing.filter((path) => path.verdict !== "infeasible"),
        ),
        ...group(
            `${grouped(impossibleCount)} impossible${impossible.length < impossibleCount ? ", such as" : ""}`,
            impossible,
        ),
    ];
}

/** @param {import("./data.js").Path} path */
function verdictOf(path) {
    if (path.conflict)
        return [
            html(
                "p",
                {},
                html("b", {}, "Impossible. "),
                path.conflict.length > 1 ? "These cannot all hold:" : "This cannot happen:",
            ),
            decisionList(path.conflict),
        ];
    if (path.verdict === "feasible") {
        return [
            html(
                "p",
                {},
                html("b", {}, "Feasible"),
                path.inputs?.length ? " with " : " with any input.",
                (path.inputs ?? []).map((input) => html("code", { class: "choice" }, input)),
                path.reason && ` It has no test: ${path.reason}.`,
            ),
        ];
    }
    return [
        html(
            "p",
            { class: "faint" },
            path.verdict
                ? `Whether it can run is unknown: ${path.reason}.`
                : "footpath solve can tell whether it can run.",
        ),
    ];
}

/** @param {Subject} subject @param {import("./data.js").Path} path */
export function drawPathCard(subject, path) {
    const { link, side, both } = subject;
    const title = [html("b", {}, `Path #${path.id}`), `: ${path.summary}; `, term("cost"), ` ${grouped(path.cost)}; `];
    const [first, second] = timesBySide(subject, path);
    if (both)
        return [html("p", {}, title, `ran ${first}× in ${index.diff?.first}, and ${second}× in ${index.diff?.second}`)];
    if (path.times)
        return [
            html(
                "p",
                {},
                title,
                `ran ${path.times}×`,
                side && ` in ${index.diff?.[side]}`,
                path.share !== undefined && [`, for ${shareText(path.share)} of its function's `, term(index.hot.by)],
                path.each && `, ${path.each} each`,
                path.times.startsWith("~") && ", which is an estimate",
            ),
        ];
    const nearest =
        path.nearest && html("a", { href: linkToFunction(link, { path: path.nearest }) }, `#${path.nearest}`);
    return [
        html(
            "p",
            {},
            title,
            "has not run.",
            nearest && [
                " It is like ",
                nearest,
                path.differences?.length ? ", but with:" : ", but for a branch that a macro or the compiler made.",
            ],
        ),
        nearest && decisionList(path.differences ?? []),
        ...verdictOf(path),
    ];
}
