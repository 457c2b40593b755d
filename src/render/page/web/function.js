// One function: its paths, its source and its graph.
import { drawCalls } from "./calls.js";
import { detailOf, kinds, functionsByLink } from "./data.js";
import { html, reveal } from "./dom.js";
import { drawGraph } from "./graph.js";
import { counted, note, otherFileText, percentText } from "./parts.js";
import { drawPathCard, drawPathList } from "./paths.js";
import { drawSource } from "./source.js";

/** @param {import("./data.js").FunctionProfile} profiled @param {import("./data.js").Detail} detail */
function titleOf(profiled, detail) {
    const figures = profiled.figures
        .slice(1)
        .map(
            ([percent, ratio], at) =>
                percent !== null &&
                html("span", { title: ratio }, html("b", {}, percentText(percent)), ` ${kinds[at + 1]}`),
        );
    return html(
        "div",
        { class: "heading title" },
        html(
            "h2",
            {},
            html("code", {}, detail.name),
            html("span", { class: "faint" }, ` ${profiled.file}:${profiled.line}`),
        ),
        html("p", { class: "figures" }, html("span", {}, counted(profiled.calls, "call")), figures),
    );
}

/** @param {import("./data.js").FunctionProfile} profiled @param {import("./data.js").Detail} detail */
function newScreen(profiled, detail) {
    const list = html("nav", { class: "pane paths", "aria-label": "Paths" }, drawPathList(profiled.link, detail));
    const card = html("div", { class: "chosen", "aria-live": "polite" });
    const source = html("div", { class: "pane", tabindex: 0, role: "region", "aria-label": "Source" });
    const graph = html("div", { class: "pane graph", tabindex: 0, role: "region", "aria-label": "Graph" });
    const notes = [
        ...detail.parts.map(({ name, problem }) => problem && note(`The source is not shown: ${name} ${problem}.`)),
        detail.is_estimate && note("The counts of this function are estimates, from a targeted build."),
        ...detail.dead.map((dead) =>
            note(
                `A likely bug: at line ${dead.line}${otherFileText(dead)}, ${dead.text} is never ${dead.label ?? dead.outcome}.`,
            ),
        ),
    ];
    const main = html(
        "main",
        { class: "function" },
        titleOf(profiled, detail),
        list,
        html("div", { class: "middle" }, notes, detail.calls && drawCalls(detail.calls), card, source),
        graph,
    );
    return { profiled, detail, main, list, card, source, graph };
}

/** @type {ReturnType<typeof newScreen> | undefined} Kept while only the path changes, so that its panes stay where they were scrolled. */
let lastScreen;

/** @param {HTMLElement} pane @param {import("./dom.js").Child[]} children */
function refill(pane, children) {
    pane.replaceChildren(html("div", {}, children));
}

/** @type {import("./links.js").View} */
export const functionView = {
    name: "function",
    tab: false,
    async draw(place) {
        const profiled = functionsByLink.get(place.name ?? "");
        if (!profiled) return html("main", { class: "column" }, note(`This page has no function ${place.name}.`));
        const screen = lastScreen?.profiled === profiled ? lastScreen : newScreen(profiled, await detailOf(profiled));
        lastScreen = screen;
        const all = [...screen.detail.paths, ...screen.detail.missing];
        const path = place.path ? all.find(({ id }) => id === place.path) : screen.detail.paths[0];
        for (const item of screen.list.querySelectorAll("a")) item.ariaCurrent = String(item.dataset.path === path?.id);
        refill(
            screen.card,
            path
                ? drawPathCard(profiled.link, path)
                : [place.path && html("p", {}, `This page does not list path #${place.path}.`)],
        );
        refill(screen.source, [drawSource(screen.detail, path, (place.line ?? "").split(","))]);
        refill(screen.graph, drawGraph(screen.detail, path));
        return screen.main;
    },
    shown() {
        if (!lastScreen) return;
        const { list, source, graph } = lastScreen;
        reveal(list, list.querySelector("[aria-current=true]"));
        reveal(
            source,
            source.querySelector(".target") ?? source.querySelector(".marked") ?? source.querySelector(".lit"),
        );
        reveal(graph, graph.querySelector(".box.lit") ?? graph.querySelector(".box"));
    },
};

/** @param {number} step 1 for the next path in the list, or -1. */
export function stepThroughPaths(step) {
    const items = [...document.querySelectorAll(".paths a")];
    const next = items[items.findIndex((item) => item.ariaCurrent === "true") + step];
    if (next instanceof HTMLAnchorElement) location.replace(next.hash);
    return items.length > 0;
}
