// The table of folders, files and functions, or of those that a search has found.
import { index, kinds } from "./data.js";
import { html } from "./dom.js";
import { entriesByPlace, topEntries } from "./hierarchy.js";
import { currentAddress, linkTo } from "./links.js";
import { bar, counted, functionLink, grouped, percentText, shareText } from "./parts.js";
import { matchesOf } from "./search.js";
import { term } from "./terms.js";

/** @typedef {import("./hierarchy.js").Entry} Entry */
/** @typedef {{title: string, value: (entry: Entry) => number | string, falls?: boolean}} Column */

const rowLimits = { children: 100, all: 500, openAtFirst: 40 };

/** @type {Column[]} */
const columns = [
    { title: "name", value: (entry) => `${Number(entry.kind !== "folder")}${entry.name.toLowerCase()}` },
    { title: index.hot.by, value: (entry) => entry.share, falls: true },
    { title: "calls", value: (entry) => entry.calls, falls: true },
    ...kinds.map((title, kind) => ({ title, value: (/** @type {Entry} */ entry) => entry.figures[kind][0] ?? 101 })),
];

/** @param {Entry} entry */
function figureCells(entry) {
    const coverage = entry.figures.map(([percent, ratio], kind) =>
        html(
            "td",
            { title: ratio, "data-label": kinds[kind] },
            kind || percent === null ? percentText(percent) : ratio,
            bar((percent ?? 0) / 100, percent === null ? "absent" : ""),
        ),
    );
    return [
        html(
            "td",
            { "data-label": index.hot.by },
            index.hot.paths ? [shareText(entry.share), bar(entry.share, "hot")] : "–",
        ),
        html("td", { "data-label": "calls" }, entry.calls && index.lacks_counts ? "ran" : grouped(entry.calls)),
        ...coverage,
    ];
}

/** One form of a function may be idle while another runs its lines. @param {Entry} entry */
function idleTag({ kind, profiled, children }) {
    const forms = profiled ? (profiled.definition?.members ?? [profiled]) : children.map((child) => child.profiled);
    if (kind === "folder" || kind === "file" || profiled?.ran) return false;
    if (!forms.some((form) => form?.ran)) return html("span", { class: "tag" }, "never called");
    return profiled && html("span", { class: "tag" }, "ran in another form");
}

/** @param {Entry} entry @param {string} name */
function entryName(entry, name) {
    if (entry.profiled) return functionLink(entry.profiled.link, name);
    return entry.href ? html("a", { href: entry.href }, name) : html("span", { class: "name" }, name);
}

/** Opens one level after another, as long as all fits on a screen or two. */
function openAtFirst() {
    /** @type {Set<Entry>} */
    const opened = new Set();
    for (let level = topEntries, rows = level.length; level.length;) {
        const parents = level.filter(({ kind }) => kind === "folder" || kind === "file");
        const fitting = (/** @type {Entry[]} */ some) =>
            rows + some.reduce((sum, { children }) => sum + children.length, 0) <= rowLimits.openAtFirst && some;
        const chosen =
            (rows === 1 && parents) || fitting(parents) || fitting(parents.filter(({ href }) => !href)) || [];
        for (const entry of chosen) opened.add(entry);
        level = chosen.flatMap(({ children }) => children);
        rows += level.length;
    }
    return opened;
}

class Tree {
    opened = openAtFirst();
    /** @type {Map<Entry[], number>} How many of some children are listed, once the user has asked for more. */
    listed = new Map();
    rowLimit = rowLimits.all;
    query = "";
    column = columns[1];
    falls = true;
    body = html("tbody");
    head = html("tr");
    count = html("span", { class: "faint", role: "status" });
    table = html("table", { class: "tree" }, html("thead", {}, this.head), this.body);

    /** @param {import("./links.js").Address} address */
    restore(address) {
        if (this.query !== (address.search ?? "")) this.rowLimit = rowLimits.all;
        this.query = address.search ?? "";
        this.column = columns.find((column) => column.title === address.sort) ?? columns[1];
        this.falls = address.order ? address.order === "descending" : Boolean(this.column.falls);
        this.draw();
    }

    get isInUsualOrder() {
        return this.column === columns[1] && this.falls;
    }

    /** Draws it again, and keeps the focus at the same place. */
    update() {
        const controls = () => [...this.table.querySelectorAll("a, button")];
        const focused = controls().findIndex((control) => control === document.activeElement);
        const order = this.falls ? "descending" : "ascending";
        const sorting = this.isInUsualOrder ? { sort: null, order: null } : { sort: this.column.title, order };
        history.replaceState(history.state, "", linkTo({ ...currentAddress(), ...sorting }));
        this.draw();
        /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus({ preventScroll: true });
    }

    /** @param {string} text @param {() => unknown} change @param {import("./dom.js").Attributes} attributes */
    button(text, change, attributes = { class: "more" }) {
        const button = html("button", attributes, text);
        button.onclick = () => {
            change();
            this.update();
        };
        return button;
    }

    controls() {
        const open = (/** @type {Entry} */ entry) => {
            if (entry.children.length) this.opened.add(entry);
            entry.children.forEach(open);
        };
        return [
            this.button("Expand all", () => topEntries.forEach(open)),
            this.button("Collapse all", () => this.opened.clear()),
        ];
    }

    /** @template T @param {T[]} items @param {(item: T) => Entry} entryOf */
    sorted(items, entryOf) {
        const order = this.falls ? -1 : 1;
        return items
            .map((item) => ({ item, value: this.column.value(entryOf(item)) }))
            .sort((left, right) => (Number(left.value > right.value) - Number(left.value < right.value)) * order)
            .map(({ item }) => item);
    }

    /** @param {Column} column */
    heading(column) {
        const isChosen = column === this.column;
        const choose = () => {
            this.falls = isChosen ? !this.falls : Boolean(column.falls);
            this.column = column;
        };
        const help = term(column.title, "?");
        return html(
            "th",
            { scope: "col", "aria-sort": isChosen && (this.falls ? "descending" : "ascending") },
            this.button(column.title + (isChosen ? (this.falls ? " ▾" : " ▴") : ""), choose, {}),
            help instanceof Node && help,
        );
    }

    /** @param {number} count @param {() => unknown} showMore */
    moreRow(count, showMore) {
        const button = this.button(count ? `Show more, of ${grouped(count)}` : "Show more", showMore);
        return html("tr", { class: "rest" }, html("td", { colspan: columns.length }, button));
    }

    /** @param {Entry} entry @param {number} depth */
    entryRow(entry, depth) {
        const isOpen = this.opened.has(entry);
        const toggle =
            entry.children.length > 0 &&
            this.button(isOpen ? "▾" : "▸", () => (isOpen ? this.opened.delete(entry) : this.opened.add(entry)), {
                class: "toggle",
                "aria-expanded": String(isOpen),
                "aria-label": `What ${entry.name} holds`,
            });
        const name = entryName(entry, entry.name);
        if (toggle && !entry.href) name.onclick = () => toggle.click();
        return html(
            "tr",
            { class: entry.kind },
            html("th", { scope: "row", style: `--depth: ${depth}` }, toggle, name, idleTag(entry)),
            figureCells(entry),
        );
    }

    /** @param {Entry[]} entries @param {number} depth @returns {Generator<HTMLElement>} */
    *treeRows(entries, depth) {
        const most = this.listed.get(entries) ?? rowLimits.children;
        for (const entry of this.sorted(entries, (one) => one).slice(0, most)) {
            yield this.entryRow(entry, depth);
            if (this.opened.has(entry)) yield* this.treeRows(entry.children, depth + 1);
        }
        if (entries.length > most)
            yield this.moreRow(entries.length - most, () => {
                this.listed.set(entries, most + rowLimits.all);
                this.rowLimit += rowLimits.all;
            });
    }

    /** The best come first, unless the user has chosen a column. @returns {Generator<HTMLElement>} */
    *foundRows() {
        const matches = matchesOf(this.query);
        const entryOf = (/** @type {import("./search.js").Match} */ { found }) =>
            /** @type {Entry} */ (entriesByPlace.get(found));
        this.count.textContent = matches.length ? counted(matches.length, "result") : "Nothing matches.";
        for (const match of this.isInUsualOrder ? matches : this.sorted(matches, entryOf)) {
            const { found, href } = match;
            const entry = entryOf(match);
            const place = "file" in found && html("span", { class: "faint" }, ` ${found.file}:${found.line}`);
            const name = html("a", { class: "name", href }, found.name);
            yield html("tr", {}, html("th", { scope: "row" }, name, place, idleTag(entry)), figureCells(entry));
        }
    }

    draw() {
        this.head.replaceChildren(...columns.map((column) => this.heading(column)));
        /** @type {HTMLElement[]} */
        const rows = [];
        const most = this.query ? this.rowLimit - rowLimits.all + rowLimits.children : this.rowLimit;
        for (const row of this.query ? this.foundRows() : this.treeRows(topEntries, 0)) {
            const isPast = rows.length === most;
            rows.push(isPast ? this.moreRow(0, () => (this.rowLimit += rowLimits.all)) : row);
            if (isPast) break;
        }
        this.body.replaceChildren(...rows);
    }
}

export const tree = new Tree();
