// The calls that could run beside what follows them, and what stands in their way.
import { index } from "./data.js";
import { html } from "./dom.js";
import { bar, counted, grouped, shareText } from "./parts.js";

/** @param {import("./data.js").SourceLine} place */
function lineText({ file, line }) {
    return html("span", { class: "faint", title: file }, file ? `${file.split("/").pop()}:${line}` : "a system header");
}

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
function tableSection(title, headings, rows) {
    const head = headings.map((heading) => html("th", { scope: "col" }, heading));
    const table = html(
        "table",
        { class: "suspects" },
        html("thead", {}, html("tr", {}, head)),
        html("tbody", {}, rows),
    );
    return html("section", {}, html("h2", {}, title), rows.length > 0 && html("div", { class: "card flush" }, table));
}

/**
 * @param {import("./data.js").SpawnSite} site
 * @param {number} cycles
 */
function drawSpawnSite(site, cycles) {
    const { conflict } = site;
    return html(
        "tr",
        {},
        html("td", {}, shareText(site.gain / cycles), bar(site.gain / cycles, "hot")),
        html("td", {}, grouped(site.spawns)),
        html("td", {}, grouped(site.squashes)),
        html(
            "th",
            { scope: "row" },
            html("code", {}, `${site.caller} → ${site.callee} `),
            lineText(site),
            conflict &&
                html(
                    "div",
                    {},
                    html("code", {}, conflict.variable || "memory"),
                    " is written at ",
                    lineText(conflict.write),
                    " and read at ",
                    lineText(conflict.read),
                ),
            site.unknown && html("div", { class: "faint" }, `${site.unknown} has no probes, and may hide a conflict`),
        ),
    );
}

/** @type {import("./links.js").View} */
export const parallelCalls = {
    name: "parallel",
    tab: Boolean(index.speculation) && "Parallel calls",
    draw() {
        if (!index.speculation) return html("main", { class: "column" }, "This needs --footpath-mode=memory.");
        const { cycles, threads, strategies, sites } = index.speculation;
        const best = Math.max(...strategies.map(({ speedup }) => speedup));
        const strategyRows = strategies.map(({ name, speedup, spawns, squashes }) =>
            html(
                "tr",
                {},
                html("td", {}, `${speedup.toFixed(2)}×`, bar(speedup / best)),
                html("td", {}, grouped(spawns)),
                html("td", {}, grouped(squashes)),
                html("th", { scope: "row" }, name),
            ),
        );
        return html(
            "main",
            { class: "column" },
            tableSection(
                `Simulated ${counted(cycles, "cycle")} on unlimited cores${threads > 1 ? ", thread by thread" : ""}.`,
                ["speed-up", "spawns", "squashes", "strategy"],
                strategyRows,
            ),
            tableSection(
                sites.length ? "What each call would save, on the inputs that were run." : "No call ran long enough.",
                ["of the run", "spawns", "squashes", "call"],
                sites.map((site) => drawSpawnSite(site, cycles)),
            ),
        );
    },
};
