// One function: its paths, its source and its graph.
import { absentView, nearestNames } from "./absent.js";
import { drawCalls } from "./calls.js";
import { detailOf, filesByName, functions, functionsByLink, index, sidesOf } from "./data.js";
import { html, reveal } from "./dom.js";
import { drawGraph } from "./graph.js";
import { currentAddress, linkToFile, linkToFunction } from "./links.js";
import { figureList, functionLink, grouped, note, otherFileText } from "./parts.js";
import { drawPathCard, drawPathList } from "./paths.js";
import { drawSource } from "./source.js";
import { splitter } from "./splitter.js";
import { term } from "./terms.js";

/**
 * What is shown: a function with all its counts, or as one side of the page's comparison ran it.
 * @typedef {object} Subject
 * @property {string} link
 * @property {import("./data.js").Detail} detail
 * @property {import("./data.js").FunctionProfile} [profiled]
 * @property {"first" | "second"} [side]
 * @property {import("./data.js").Detail[]} [both] The first side's and the second's, if their code is the same.
 */

/** @param {string} link @param {string | undefined} side @returns {Promise<Subject | undefined>} */
async function subjectOf(link, side) {
    const profiled = functionsByLink.get(link);
    const comparison = side === "first" || side === "second" ? await sidesOf(link) : undefined;
    if (!comparison) return profiled && { link, profiled, detail: await detailOf(profiled) };
    const { sides, is_same_code } = comparison;
    const isFirst = side === "first";
    return {
        link,
        side: isFirst ? "first" : "second",
        detail: sides[Number(!isFirst)],
        both: is_same_code ? sides : undefined,
    };
}

/** @param {Subject} subject */
function titleOf({ detail, profiled, side, both }) {
    const file = detail.parts[0].name;
    const line = profiled?.line ?? detail.parts[0].rows[0]?.[0];
    const place = filesByName.has(file)
        ? html("a", { href: linkToFile(file, line) }, `${file}:${line}`)
        : `${file}:${line}`;
    const calls = both
        ? both.map((one, at) => html("span", {}, `${one.calls_text} in ${at ? index.diff?.second : index.diff?.first}`))
        : html("span", {}, detail.calls_text, side && ` in ${index.diff?.[side]}`);
    const basis = detail.basis && html("span", {}, `${detail.basis.map(grouped).join(" of ")} in a `, term("basis"));
    return html(
        "div",
        { class: "heading title" },
        html("h2", {}, html("code", {}, detail.name), " ", html("span", { class: "faint" }, place)),
        html("p", { class: "figures" }, calls, profiled && figureList(profiled.figures, 1, false), basis),
    );
}

/** @param {Subject} subject */
function sideNote({ link, side, both }) {
    if (!side) return false;
    const other = side === "first" ? "second" : "first";
    return html(
        "p",
        { class: "note" },
        `These are the paths of ${index.diff?.[side]}. ${both ? "" : "The other side's code differs. "}`,
        html("a", { href: linkToFunction(link, { side: other }) }, `See those of ${index.diff?.[other]}`),
    );
}

/** @param {import("./data.js").FunctionProfile | undefined} profiled */
function otherFormNote(profiled) {
    const other = profiled?.ran ? undefined : profiled?.definition?.members.find(({ ran }) => ran);
    return (
        other &&
        html(
            "p",
            { class: "note" },
            "This form was not called. Its source ran as ",
            functionLink(other.link, other.name),
        )
    );
}

/** @param {Subject} subject */
function newScreen(subject) {
    const { detail, profiled } = subject;
    const list = html("nav", { class: "pane paths", "aria-label": "Paths" }, drawPathList(subject));
    const card = html("div", { class: "chosen", "aria-live": "polite" });
    const source = html("div", {
        class: "pane",
        tabindex: 0,
        role: "region",
        "aria-label": "Source",
        "data-start": true,
    });
    const graph = html("div", { class: "pane graph", tabindex: 0, role: "region", "aria-label": "Graph" });
    /** @type {import("./dom.js").Child[]} */
    const notes = [
        sideNote(subject),
        otherFormNote(profiled),
        ...detail.parts.map(({ name, problem }) => problem && note(`The source is not shown: ${name} ${problem}.`)),
        detail.is_estimate && note("The counts of this function are estimates, from a targeted build."),
        ...(detail.dead ?? []).map((dead) =>
            note(
                `A likely bug: at line ${dead.line}${otherFileText(dead)}, ${dead.text} is never ${dead.label ?? dead.outcome}.`,
            ),
        ),
    ];
    const main = html(
        "main",
        { class: "function", "data-title": profiled?.name ?? detail.name },
        titleOf(subject),
        list,
        splitter("paths", "list of paths", 19, "left"),
        html("div", { class: "middle" }, notes, detail.calls && drawCalls(detail.calls), card, source),
        splitter("graph", "graph", 33, "right"),
        graph,
    );
    return { subject, main, list, card, source, graph };
}

/** @type {ReturnType<typeof newScreen> | undefined} Kept while only the path changes, so that its panes stay where they were scrolled. */
let lastScreen;

/** @param {HTMLElement} pane @param {import("./dom.js").Child[]} children */
function refill(pane, children) {
    pane.replaceChildren(html("div", {}, children));
}

/** Paths whose ids are close differ only in their last decisions. @param {Subject} subject @param {import("./data.js").Path[]} paths @param {string} id */
function absentPath({ link, side }, paths, id) {
    const numberOf = (/** @type {string} */ text) => BigInt(/\d+/.exec(text)?.[0] ?? 0);
    const distance = (/** @type {import("./data.js").Path} */ path) =>
        Math.abs(Number(numberOf(path.id) - numberOf(id)));
    const nearest = paths.toSorted((left, right) => distance(left) - distance(right)).at(0);
    const offer = nearest && html("a", { href: linkToFunction(link, { path: nearest.id, side }) }, `#${nearest.id}`);
    return html("p", {}, `This page does not list path #${id}.`, offer && [" The nearest is ", offer, "."]);
}

/** @param {Subject} subject @param {string[]} marks */
function absentMark({ link, side, detail }, marks) {
    const lines = detail.parts[0].rows.map(([line]) => line);
    const wanted = marks.map(Number).find((line) => line && !lines.includes(line));
    if (!wanted || !lines.length) return false;
    const line = lines.reduce((best, one) => (Math.abs(one - wanted) < Math.abs(best - wanted) ? one : best));
    const offer = html(
        "a",
        { href: linkToFunction(link, { path: currentAddress().path, line, side }) },
        `line ${line}`,
    );
    return html("p", {}, `This function has no line ${wanted}. The nearest is `, offer, ".");
}

/** @param {number} step 1 for the next path in the list, or -1. */
function stepThroughPaths(step) {
    const items = [...document.querySelectorAll(".paths a")];
    const next = items[items.findIndex((item) => item.ariaCurrent === "true") + step];
    if (!(next instanceof HTMLAnchorElement)) return;
    if (lastScreen?.list.contains(document.activeElement)) next.focus();
    location.replace(next.hash);
}

/** @type {import("./links.js").View} */
export const functionView = {
    name: "function",
    tab: false,
    async draw({ name = "", side, path: id, line = "" }) {
        const isSame = lastScreen?.subject.link === name && lastScreen.subject.side === side;
        const subject = isSame ? lastScreen?.subject : await subjectOf(name, side);
        if (!subject) {
            const links = name
                ? nearestNames(
                      name,
                      functions.map(({ link }) => link),
                  )
                : [];
            const message = name ? `This page has no function ${name}.` : "This address names no function.";
            return absentView(
                message,
                links.map((link) => [link, linkToFunction(link)]),
            );
        }
        const screen = (lastScreen = isSame && lastScreen ? lastScreen : newScreen(subject));
        const { detail } = subject;
        const all = [...detail.paths, ...(detail.missing ?? [])];
        const marks = line.split(",");
        const passesMark = (/** @type {import("./data.js").Path} */ one) => one.lines[0].includes(Number(marks[0]));
        const path = id ? all.find((one) => one.id === id) : (all.find(passesMark) ?? detail.paths[0]);
        // Only one of them is a stop for the Tab key; the arrow keys reach the rest.
        screen.list.querySelectorAll("a").forEach((item, at) => {
            item.ariaCurrent = String(item.dataset.path === path?.id);
            item.tabIndex = (path ? item.dataset.path === path.id : !at) ? 0 : -1;
        });
        const card = path ? drawPathCard(subject, path) : [id && absentPath(subject, all, id)];
        refill(screen.card, [absentMark(subject, marks), ...card]);
        refill(screen.source, [drawSource(subject, path, marks)]);
        refill(screen.graph, drawGraph(subject, path));
        screen.list.onkeydown = (event) => {
            const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
            if (step) stepThroughPaths(step);
            return !step;
        };
        return screen.main;
    },
    shown(main) {
        if (main !== lastScreen?.main) return;
        const { list, source, graph } = lastScreen;
        reveal(list, list.querySelector("[aria-current=true]"));
        reveal(
            source,
            source.querySelector(".target") ?? source.querySelector(".marked") ?? source.querySelector(".lit"),
        );
        reveal(graph, graph.querySelector(".box.lit") ?? graph.querySelector(".box"));
    },
    keys: { j: () => stepThroughPaths(1), k: () => stepThroughPaths(-1) },
};
