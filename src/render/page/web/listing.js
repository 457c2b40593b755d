// A whole file with its counts. Of a long one, only the rows that are in sight exist.
import { classes, html } from "./dom.js";
import { linkToFile } from "./links.js";

const rowHeight = 20;
const windowing = { from: 4000, margin: 60, step: 20 };

/** How much of the source is the condition; for one in a macro, that is the macro's name. @param {string[]} letters @param {import("./data.js").Remark} remark */
function conditionEnd(letters, [, column, condition]) {
    const own = [...condition];
    let length = 0;
    while (length < own.length && letters[column + length] === own[length]) length++;
    return column + (length || (/^\w+/.exec(letters.slice(column).join(""))?.[0].length ?? 1));
}

/** @param {string} text @param {import("./data.js").Remark[]} remarks In order. */
function markedText(text, remarks) {
    if (!remarks.length) return [text];
    const letters = [...text];
    const pieces = [];
    let done = 0;
    for (const remark of remarks) {
        const [start, end] = [Math.max(done, remark[1]), conditionEnd(letters, remark)];
        if (end <= start) continue;
        const title = remarks.flatMap((other) => (other[1] === remark[1] ? other[3] : [])).join("\n");
        pieces.push(letters.slice(done, start).join(""), html("mark", { title }, letters.slice(start, end).join("")));
        done = end;
    }
    return [...pieces, letters.slice(done).join("")];
}

/** The conditions in a remark are in backquotes. @param {string} text */
export function remarkText(text) {
    return text.split("`").map((piece, at) => (at % 2 ? html("code", {}, piece) : piece));
}

export class Listing {
    /** @type {{line: number, remark?: import("./data.js").Remark}[]} */
    rows = [];
    /** @type {Map<number, import("./data.js").Remark[]>} */
    remarks = new Map();
    /** @type {number[]} The first line of each stretch that did not run, and each line with a remark. */
    gaps = [];
    chosen = 0;
    drawn = "";
    window = html("div", { class: "rows" });

    /** @param {string} name @param {import("./data.js").SourceFile} source */
    constructor(name, source) {
        this.name = name;
        this.source = source;
        this.changed = new Set(source.changed);
        for (const remark of source.remarks) {
            if (!this.remarks.has(remark[0])) this.remarks.set(remark[0], []);
            this.remarks.get(remark[0])?.push(remark);
        }
        const { text, lines } = source;
        const length = text?.length ?? 0;
        const numbers = [
            ...Array.from({ length }, (_, at) => at + 1),
            ...[...lines.keys()].filter((line) => line > length),
        ];
        let [isInGap, most, widest] = [false, 0n, 0];
        for (const line of numbers) {
            const [count, remarks] = [lines.get(line)?.count, this.remarks.get(line) ?? []];
            if (remarks.length || (count === 0n && !isInGap)) this.gaps.push(line);
            isInGap = count === undefined ? isInGap : !count;
            most = count && count > most ? count : most;
            widest = Math.max(widest, text?.[line - 1]?.length ?? 0);
            this.rows.push({ line });
            for (const remark of remarks) this.rows.push({ line, remark });
        }
        const sizes = `--row: ${rowHeight}px; --count: ${Math.max(3, most.toLocaleString("en").length)}ch; --number: ${String(numbers.at(-1)).length}ch`;
        this.pane = html(
            "div",
            {
                class: "pane listing",
                tabindex: 0,
                role: "region",
                "aria-label": "Source",
                "data-start": true,
                style: sizes,
            },
            html("div", { style: `height: ${this.rows.length * rowHeight}px; min-width: ${widest}ch` }, this.window),
        );
        this.pane.onscroll = () => this.draw();
        this.pane.onclick = (event) => this.follow(event);
        new ResizeObserver(() => this.draw()).observe(this.pane);
    }

    /** A click anywhere on a row chooses its line, unless it selects text. @param {MouseEvent} event */
    follow({ target }) {
        const row = target instanceof Element && !target.closest("a") && target.closest("[data-line]");
        if (row instanceof HTMLElement && getSelection()?.isCollapsed)
            location.replace(linkToFile(this.name, Number(row.dataset.line)));
    }

    /** The first row of this line, or of the next that there is. @param {number} line */
    rowOf(line) {
        let [low, high] = [0, this.rows.length];
        while (low < high) {
            const middle = (low + high) >> 1;
            [low, high] = this.rows[middle].line < line ? [middle + 1, high] : [low, middle];
        }
        return low;
    }

    /** The chosen line if it is in sight, and otherwise a place just above the first that is. */
    get position() {
        const top = this.rowOf(this.chosen) * rowHeight - this.pane.scrollTop;
        const isInSight = this.chosen && top >= 0 && top < this.pane.clientHeight;
        return isInSight ? this.chosen : (this.rows[Math.floor(this.pane.scrollTop / rowHeight)]?.line ?? 0) - 0.5;
    }

    /** @param {number} line 0 for none. */
    choose(line) {
        this.chosen = line;
        const top = this.rowOf(line) * rowHeight - this.pane.scrollTop;
        if (line && (top < 0 || top > this.pane.clientHeight - 4 * rowHeight))
            this.pane.scrollTop += top - this.pane.clientHeight / 3;
        this.draw();
        for (const row of this.window.children)
            row.classList.toggle("target", row.matches(`.line[data-line="${line}"]`));
    }

    /** @param {Listing["rows"][number]} row */
    drawRow({ line, remark }) {
        if (remark) {
            const words = [html("b", {}, remark[4] ? "↑ MC/DC " : "↑ "), ...remarkText(remark[3])];
            return html(
                "div",
                { class: "remark", "data-line": line },
                html("span", { class: "gutter" }),
                html("span", { style: `margin-left: ${remark[1]}ch` }, html("span", { class: "words" }, words)),
            );
        }
        const count = this.source.lines.get(line)?.count;
        const isChanged = this.changed.has(line);
        return html(
            "div",
            { class: classes("line", count === 0n && "unrun", line === this.chosen && "target"), "data-line": line },
            html(
                "span",
                { class: "gutter" },
                html(
                    "span",
                    { class: "times" },
                    count === 0n ? "✗ 0" : count && this.source.lacks_counts ? "ran" : count?.toLocaleString("en"),
                ),
                html("a", { class: "number", href: linkToFile(this.name, line), tabindex: -1 }, line),
                html(
                    "span",
                    { class: classes(isChanged && "changed"), title: isChanged && "changed" },
                    isChanged && "+",
                ),
            ),
            html(
                "span",
                { class: "text" },
                markedText(this.source.text?.[line - 1] ?? "", this.remarks.get(line) ?? []),
            ),
        );
    }

    draw() {
        const { scrollTop, clientHeight } = this.pane;
        const top = windowing.step * Math.floor(scrollTop / rowHeight / windowing.step);
        const [first, end] =
            this.rows.length < windowing.from
                ? [0, this.rows.length]
                : [Math.max(0, top - windowing.margin), top + Math.ceil(clientHeight / rowHeight) + windowing.margin];
        if (this.drawn === `${first} ${end}`) return;
        this.drawn = `${first} ${end}`;
        this.window.style.top = `${first * rowHeight}px`;
        this.window.replaceChildren(...this.rows.slice(first, end).map((row) => this.drawRow(row)));
    }
}
