// The table of files and their functions.
import { index, kinds } from "./data.js";
import { html } from "./dom.js";
import { currentPlace, linkTo } from "./links.js";
import { bar, counted, functionLink, grouped, percentText, shareText } from "./parts.js";

/** @typedef {{name: string, calls: number, share: number, figures: import("./data.js").Figures}} Entry */
/** @typedef {Entry & {functions: import("./data.js").FunctionProfile[]}} FileEntry */
/** @typedef {{title: string, value: (entry: Entry) => number | string, falls?: boolean}} Column */

const rowsAtOnce = 100;

/** @type {Column[]} */
const columns = [
    { title: "name", value: (entry) => entry.name.toLowerCase() },
    { title: index.hot.by, value: (entry) => entry.share, falls: true },
    { title: "calls", value: (entry) => entry.calls, falls: true },
    ...[...kinds.keys()].slice(1).map((kind) => ({
        title: kinds[kind],
        value: (/** @type {Entry} */ entry) => entry.figures[kind][0] ?? 101,
    })),
];

/** The length of the folder that all files are in, where that is not the one in which the page was made. */
const sharedLength = (() => {
    const [first, last] = [index.files[0]?.name ?? "", index.files.at(-1)?.name ?? ""];
    const folders = /^(\/|\.\.\/)/.test(first) ? [...first.matchAll(/(?<=.)\//g)].map(({ index: at }) => at + 1) : [];
    return Math.max(0, ...folders.filter((length) => last.startsWith(first.slice(0, length))));
})();

function gatherFiles() {
    /** @type {Map<string, FileEntry>} */
    const files = new Map(index.files.map((file) => [file.name, { ...file, calls: 0, share: 0, functions: [] }]));
    for (const profiled of index.functions) {
        const file = files.get(profiled.file);
        if (!file) continue;
        file.functions.push(profiled);
        file.calls += profiled.calls;
        file.share += profiled.share;
    }
    return [...files.values()];
}

/** @param {Entry} entry */
function figureCells(entry) {
    const coverage = entry.figures
        .slice(1)
        .map(([percent, ratio]) =>
            html(
                "td",
                { title: ratio },
                percentText(percent),
                bar((percent ?? 0) / 100, percent === null ? "absent" : ""),
            ),
        );
    return [
        html("td", {}, shareText(entry.share), bar(entry.share, "hot")),
        html("td", {}, grouped(entry.calls)),
        ...coverage,
    ];
}

class Tree {
    files = gatherFiles();
    /** @type {Map<string, boolean>} Whether a file is open, once the user has said. */
    opened = new Map();
    /** @type {Set<string>} */
    listedInFull = new Set();
    body = html("tbody");
    head = html("tr");
    search = html("input", {
        type: "search",
        id: "search",
        placeholder: "Search files and functions  ( / )",
        "aria-label": "Search files and functions",
    });
    column = columns[1];
    falls = true;

    constructor() {
        this.search.addEventListener("input", () => {
            this.opened.clear();
            this.update();
        });
        this.search.addEventListener(
            "keydown",
            (event) => event.key === "Enter" && this.body.querySelector("a")?.click(),
        );
    }

    /** @param {import("./links.js").Place} place */
    restore(place) {
        this.search.value = place.search ?? "";
        this.column = columns.find((column) => column.title === place.sort) ?? columns[1];
        this.falls = place.order ? place.order === "descending" : Boolean(this.column.falls);
        this.draw();
    }

    /** @param {string} [focus] The id of the control to keep the focus on. */
    update(focus) {
        const isUsual = this.column === columns[1] && this.falls;
        const order = this.falls ? "descending" : "ascending";
        history.replaceState(
            null,
            "",
            linkTo({
                ...currentPlace(),
                search: this.search.value,
                sort: isUsual ? null : this.column.title,
                order: isUsual ? null : order,
            }),
        );
        this.draw();
        if (focus) document.getElementById(focus)?.focus();
    }

    /** @template {Entry} T @param {T[]} entries */
    sorted(entries) {
        const value = this.column.value;
        return [...entries].sort(
            (left, right) =>
                (Number(value(left) > value(right)) - Number(value(left) < value(right))) * (this.falls ? -1 : 1),
        );
    }

    /** @param {Column} column */
    heading(column) {
        const isChosen = column === this.column;
        const button = html(
            "button",
            { id: `sort-${column.title}` },
            column.title,
            isChosen && (this.falls ? " ▾" : " ▴"),
        );
        button.onclick = () => {
            this.falls = isChosen ? !this.falls : Boolean(column.falls);
            this.column = column;
            this.update(button.id);
        };
        return html("th", { scope: "col", "aria-sort": isChosen && (this.falls ? "descending" : "ascending") }, button);
    }

    /** @param {FileEntry} file @param {import("./data.js").FunctionProfile[]} found @param {boolean} isOpen */
    fileRows(file, found, isOpen) {
        const button = html(
            "button",
            { id: `file-${this.files.indexOf(file)}`, title: file.name, "aria-expanded": String(isOpen) },
            isOpen ? "▾ " : "▸ ",
            file.name.slice(sharedLength),
        );
        button.onclick = () => {
            this.opened.set(file.name, !isOpen);
            this.update(button.id);
        };
        const size = html("span", { class: "faint" }, " ", counted(found.length, "function"));
        const rows = [html("tr", { class: "file" }, html("th", { scope: "row" }, button, size), figureCells(file))];
        const listed = isOpen
            ? this.sorted(found).slice(0, this.listedInFull.has(file.name) ? undefined : rowsAtOnce)
            : [];
        for (const profiled of listed) {
            const mark = !profiled.calls && !profiled.share && html("span", { class: "tag" }, "never called");
            rows.push(
                html(
                    "tr",
                    {},
                    html("th", { scope: "row" }, functionLink(profiled.link, profiled.name), mark),
                    figureCells(profiled),
                ),
            );
        }
        if (isOpen && listed.length < found.length) {
            const more = html("button", { class: "more" }, `Show ${grouped(found.length - listed.length)} more`);
            more.onclick = () => {
                this.listedInFull.add(file.name);
                this.update();
            };
            rows.push(html("tr", {}, html("th", { colspan: columns.length }, more)));
        }
        return rows;
    }

    draw() {
        const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
        this.head.replaceChildren(...columns.map((column) => this.heading(column)));
        this.body.replaceChildren();
        let shown = 0;
        for (const file of this.sorted(this.files)) {
            const found = file.functions.filter((profiled) =>
                words.every((word) => profiled.link.toLowerCase().includes(word)),
            );
            if (words.length && !found.length) continue;
            const rows = this.fileRows(
                file,
                found,
                this.opened.get(file.name) ?? shown < (words.length ? 3 * rowsAtOnce : 20),
            );
            shown += rows.length;
            for (const row of rows) this.body.append(row);
        }
        if (!shown) this.body.append(html("tr", {}, html("th", { colspan: columns.length }, "Nothing matches.")));
    }
}

export const tree = new Tree();
