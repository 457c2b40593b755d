import { drawCurve } from "./curve.js";
import { functionsByLink, index, kinds, totals } from "./data.js";
import { html } from "./dom.js";
import { linkTo } from "./links.js";
import { bar, counted, functionLink, grouped, note, percentText, shareText } from "./parts.js";
import { term } from "./terms.js";
import { tree } from "./tree.js";

function coverageCards() {
    const cards = totals.map(([percent, ratio], kind) =>
        html(
            "div",
            { class: "card" },
            html("h3", {}, term(kinds[kind])),
            html("p", { class: "figure" }, percentText(percent)),
            bar((percent ?? 0) / 100),
            html(
                "p",
                { class: "faint" },
                percent === null
                    ? "not measured"
                    : index.kinds[kind].is_mean
                      ? `the mean over functions; in all, ${ratio}`
                      : ratio,
            ),
        ),
    );
    const title = index.has_changes ? "Coverage of the changed lines" : "Coverage";
    return html("section", {}, html("h2", {}, title), html("div", { class: "cards" }, cards));
}

function hotPaths() {
    const hot = index.hot;
    const most = hot.marks[1];
    const rows = hot.hottest.map((path) =>
        html(
            "tr",
            {},
            html("td", {}, shareText(path.share)),
            html("td", { class: "faint" }, path.times, "×"),
            html(
                "th",
                { scope: "row" },
                functionLink(path.link, `${functionsByLink.get(path.link)?.name} #${path.id}`, { path: path.id }),
                html("span", { class: "faint" }, " ", path.summary),
            ),
        ),
    );
    return html(
        "section",
        {},
        html(
            "h2",
            {},
            `${grouped(most.paths)} of ${counted(hot.paths, "executed path")} account${most.paths === 1 ? "s" : ""} for ${most.percent}% of the `,
            term(hot.by),
        ),
        html(
            "div",
            { class: "card halves" },
            drawCurve(hot),
            html("table", { class: "hottest" }, html("tbody", {}, rows)),
        ),
    );
}

function deathNotice() {
    const death = index.deaths[0];
    return html(
        "p",
        { class: "note alarm" },
        html("code", {}, death.command),
        ` ${death.fate}`,
        index.death_count > 1 && `, and ${grouped(index.death_count - 1)} more died or are running`,
        ". ",
        html("a", { href: linkTo({ view: "backtraces" }) }, "See how it got there"),
    );
}

/** @param {string} title @param {import("./dom.js").Child[]} beside */
function treeSection(title, beside) {
    return html(
        "section",
        {},
        html("div", { class: "heading" }, html("h2", {}, title), html("p", { class: "controls" }, beside)),
        html("div", { class: "card flush" }, tree.table),
    );
}

/** @type {import("./links.js").View} */
export const overview = {
    name: "overview",
    tab: "Overview",
    draw(address) {
        tree.restore(address);
        if (address.search) {
            const attributes = { class: "column", "data-title": `Search for ${address.search}` };
            return html("main", attributes, treeSection("Files and functions", [tree.count]));
        }
        return html(
            "main",
            { class: "column" },
            index.deaths.length > 0 && deathNotice(),
            index.notes.map(note),
            coverageCards(),
            treeSection("Files and functions", tree.controls()),
            index.hot.paths > 0 && hotPaths(),
        );
    },
};
