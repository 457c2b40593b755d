import { drawCurve } from "./curve.js";
import { index, kinds, functionsByLink } from "./data.js";
import { html } from "./dom.js";
import { linkTo } from "./links.js";
import { bar, counted, functionLink, grouped, note, percentText, shareText } from "./parts.js";
import { tree } from "./tree.js";

function coverageCards() {
    const cards = index.figures.map(([percent, ratio], kind) =>
        html(
            "div",
            { class: "card" },
            html("h3", {}, kinds[kind]),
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
    return html("section", {}, html("h2", {}, "Coverage"), html("div", { class: "cards" }, cards));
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
            `${grouped(most.paths)} of ${counted(hot.paths, "executed path")} account${most.paths === 1 ? "s" : ""} for ${most.percent}% of the ${hot.by}`,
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

/** @type {import("./links.js").View} */
export const overview = {
    name: "overview",
    tab: "Overview",
    draw(place) {
        tree.restore(place);
        return html(
            "main",
            { class: "column" },
            index.deaths.length > 0 && deathNotice(),
            index.notes.map(note),
            coverageCards(),
            index.hot.paths > 0 && hotPaths(),
            html(
                "section",
                {},
                html("div", { class: "heading" }, html("h2", {}, "Files and functions"), tree.search),
                html(
                    "div",
                    { class: "card flush" },
                    html("table", { class: "tree" }, html("thead", {}, tree.head), tree.body),
                ),
            ),
        );
    },
};
