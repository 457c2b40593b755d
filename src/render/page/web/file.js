// One file: what in it did not run?
import { absentView, nearestNames } from "./absent.js";
import { files, filesByName, sourceOf } from "./data.js";
import { html } from "./dom.js";
import { drawLine } from "./line.js";
import { linkToFile } from "./links.js";
import { Listing } from "./listing.js";
import { counted, figureList, grouped, note } from "./parts.js";
import { splitter } from "./splitter.js";

/** @param {string} text @param {string} key */
function keyButton(text, key) {
    const button = html("button", { class: "more", "aria-keyshortcuts": key }, text, html("kbd", {}, key));
    button.onclick = fileView.keys?.[key] ?? null;
    return button;
}

/** @param {import("./data.js").Place} file @param {import("./data.js").SourceFile} source */
function newFileScreen(file, source) {
    const listing = new Listing(file.name, source);
    const status = html("span", { role: "status" });
    const notice = html("div");
    const panel = html("aside", { class: "pane about-line", tabindex: 0, "aria-label": "The chosen line" });
    const changes = source.changed.filter((line, at) => source.changed[at - 1] !== line - 1);
    const main = html(
        "main",
        { class: "whole-file", "data-title": file.name },
        html(
            "div",
            { class: "heading title" },
            html("h2", {}, html("code", {}, file.name)),
            html("p", { class: "figures" }, figureList(file.figures, 0, true)),
        ),
        html(
            "div",
            { class: "middle" },
            html(
                "p",
                { class: "controls toolbar" },
                status,
                listing.gaps.length > 0 && [keyButton("Next gap", "n"), keyButton("Previous", "p")],
                changes.length > 0 && keyButton("Next change", "c"),
            ),
            source.problem && note(`The source is not shown: ${file.name} ${source.problem}.`),
            notice,
            listing.pane,
        ),
        splitter("line", "line's details", 26, "right"),
        panel,
    );
    return { file, source, listing, changes, status, notice, panel, main, line: 0 };
}

/** @type {ReturnType<typeof newFileScreen> | undefined} Kept while only the line changes. */
let fileScreen;

/** Goes round at either end. @param {(screen: NonNullable<typeof fileScreen>) => number[]} linesOf @param {1 | -1} step */
function goToNext(linesOf, step) {
    if (!fileScreen) return;
    const [lines, from] = [linesOf(fileScreen), fileScreen.listing.position];
    const next =
        step > 0
            ? (lines.find((line) => line > from) ?? lines[0])
            : (lines.findLast((line) => line < from) ?? lines.at(-1));
    if (!next) return;
    fileScreen.listing.choose(next);
    location.replace(linkToFile(fileScreen.file.name, next));
}

/** @param {NonNullable<typeof fileScreen>} screen @param {string} wanted */
function absentLine({ file, listing }, wanted) {
    const nearest = listing.rows[Math.min(listing.rowOf(parseInt(wanted) || 1), listing.rows.length - 1)]?.line;
    const offer = nearest
        ? [" The nearest is ", html("a", { href: linkToFile(file.name, nearest) }, `line ${nearest}`), "."]
        : [];
    return html("p", { class: "note" }, `This page has no line ${wanted} of ${file.name}.`, offer);
}

/** @type {import("./links.js").View} */
export const fileView = {
    name: "file",
    tab: false,
    async draw({ name = "", line: wanted }) {
        const file = filesByName.get(name);
        if (!file) {
            const names = name
                ? nearestNames(
                      name,
                      files.map((one) => one.name),
                  )
                : [];
            const message = name ? `This page has no file ${name}.` : "This address names no file.";
            return absentView(
                message,
                names.map((other) => [other, linkToFile(other, Number(wanted))]),
            );
        }
        const screen = fileScreen?.file === file ? fileScreen : newFileScreen(file, await sourceOf(file));
        const { listing, source } = (fileScreen = screen);
        const line = listing.rows[listing.rowOf(Number(wanted))]?.line === Number(wanted) ? Number(wanted) : 0;
        const gap = listing.gaps.indexOf(line) + 1;
        screen.line = line;
        screen.notice.replaceChildren(...(wanted && !line ? [absentLine(screen, wanted)] : []));
        screen.status.textContent = gap
            ? `Gap ${grouped(gap)} of ${grouped(listing.gaps.length)}`
            : listing.gaps.length
              ? counted(listing.gaps.length, "gap")
              : "No gaps";
        const hint = html("p", { class: "faint" }, "Choose a line to see its outcomes, its paths and its tests.");
        const about = line ? await drawLine(file, source, line) : [hint];
        if (screen.line === line) screen.panel.replaceChildren(html("div", {}, about));
        return screen.main;
    },
    shown(main) {
        if (main === fileScreen?.main) fileScreen.listing.choose(fileScreen.line);
    },
    keys: {
        n: () => goToNext(({ listing }) => listing.gaps, 1),
        p: () => goToNext(({ listing }) => listing.gaps, -1),
        c: () => goToNext(({ changes }) => changes, 1),
        j: () => goToNext(({ source }) => [...source.lines.keys()], 1),
        k: () => goToNext(({ source }) => [...source.lines.keys()], -1),
    },
};
