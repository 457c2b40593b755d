// What one set of runs did that another did not, and what goes with failure.
import { index } from "./data.js";
import { html } from "./dom.js";
import { bar, counted, decisionList, functionLink, grouped, placeOf } from "./parts.js";
import { term } from "./terms.js";

const mostParts = 6;

/** @param {import("./data.js").Diff} diff @param {import("./data.js").Finding} finding */
function drawFinding(diff, finding) {
    const own = finding.only.find(({ side }) => side === finding.side) ?? finding.only.at(0);
    const side = own?.side ?? "second";
    const marks = side === finding.side || !finding.edited ? [finding] : [];
    const place = placeOf(finding, own?.paths[0] ?? finding.changed.at(0)?.path ?? null, marks, side);
    const only = finding.only.slice(0, mostParts).flatMap(({ side, count, paths, events, also }) => [
        html(
            "p",
            {},
            html("span", { class: `tag ${side}` }, `${side === "first" ? "−" : "+"} only in ${diff[side]}`),
            ` ${count < 0.95 ? count.toFixed(1) : grouped(Math.round(count))}×, on`,
            paths.slice(0, mostParts).flatMap((path) => [" ", functionLink(finding.link, `#${path}`, { side, path })]),
            paths.length > mostParts && ` and ${counted(paths.length - mostParts, "more path")}`,
        ),
        decisionList(events),
        also.length > 0 && html("p", { class: "faint" }, `And later on those paths, also only in ${diff[side]}:`),
        also.length > 0 && decisionList(also),
    ]);
    const changed = finding.changed
        .slice(0, mostParts)
        .map(({ path, text }) =>
            html(
                "p",
                {},
                html("span", { class: "tag" }, "changed"),
                " ",
                functionLink(finding.link, `#${path}`, { side: "second", path }),
                ` ${text}`,
            ),
        );
    const unlisted = Math.max(0, finding.only.length - mostParts) + Math.max(0, finding.changed.length - mostParts);
    return html(
        "li",
        { class: "card" },
        html("h3", {}, place, finding.cause && [" at ", html("code", {}, finding.cause)]),
        only,
        changed,
        unlisted > 0 && html("p", { class: "faint" }, `And ${grouped(unlisted)} more; footpath diff --all lists them.`),
        finding.consequences.length > 0 &&
            html("p", { class: "faint" }, `It accounts for differences in ${finding.consequences.join(", ")}.`),
    );
}

/** @param {import("./data.js").Diff} diff */
function drawVersions(diff) {
    const { edited, only_first, only_second } = diff.unmatched;
    const lacking = (/** @type {string} */ side, /** @type {{line: number, text: string}[]} */ decisions) =>
        decisions.map((decision) => ({ ...decision, outcome: `only in ${side}` }));
    const strangers = (/** @type {string} */ side, /** @type {{name: string}[]} */ functions) =>
        functions.length > 0 &&
        html("p", {}, `Only ${side} has `, html("code", {}, functions.map(({ name }) => name).join(", ")));
    return (
        edited.length + only_first.length + only_second.length > 0 &&
        html(
            "section",
            {},
            html("h2", {}, "The code is not the same"),
            html(
                "div",
                { class: "card" },
                edited.flatMap((one) => [
                    html("p", {}, html("code", {}, one.name), " was edited"),
                    decisionList([...lacking(diff.first, one.only_first), ...lacking(diff.second, one.only_second)]),
                ]),
                strangers(diff.first, only_first),
                strangers(diff.second, only_second),
            ),
        )
    );
}

/** @type {import("./links.js").View} */
export const differences = {
    name: "differences",
    tab: Boolean(index.diff) && "Differences",
    draw() {
        const diff = index.diff;
        if (!diff) return html("main", { class: "column" }, "footpath html --against DATA compares two sets of runs.");
        return html(
            "main",
            { class: "column" },
            html(
                "section",
                {},
                html("h2", {}, diff.summary),
                diff.noise > 0 &&
                    html(
                        "p",
                        { class: "faint" },
                        `Left out as noise: ${counted(diff.noise, "path")} that only some repeats took.`,
                    ),
                html(
                    "ol",
                    { class: "findings" },
                    diff.findings.map((finding) => drawFinding(diff, finding)),
                ),
                diff.finding_count > diff.findings.length &&
                    html(
                        "p",
                        { class: "faint" },
                        `footpath diff --all lists all ${grouped(diff.finding_count)} findings.`,
                    ),
            ),
            drawVersions(diff),
        );
    },
};

/** @type {import("./links.js").View} */
export const suspects = {
    name: "suspects",
    tab: Boolean(index.locate) && "Suspects",
    draw() {
        const ranking = index.locate;
        if (!ranking)
            return html("main", { class: "column" }, "This needs labelled runs that passed, and some that failed.");
        const rows = ranking.suspects.map((suspect) =>
            html(
                "tr",
                {},
                html("td", {}, suspect.score.toFixed(3), bar(suspect.score, "hot")),
                html("td", {}, `${grouped(suspect.failed)} of ${grouped(ranking.failed)}`),
                html("td", {}, `${grouped(suspect.passed)} of ${grouped(ranking.passed)}`),
                html(
                    "th",
                    { scope: "row" },
                    placeOf(suspect, suspect.path, suspect.events),
                    suspect.events.length > 1 && html("span", { class: "tag" }, "together on one path"),
                    decisionList(suspect.events),
                ),
            ),
        );
        const headings = [term(ranking.formula), "failed", "passed", "what they did"].map((title) =>
            html("th", { scope: "col" }, title),
        );
        return html(
            "main",
            { class: "column" },
            html(
                "section",
                {},
                html(
                    "h2",
                    {},
                    `${grouped(ranking.failed)} of ${counted(ranking.failed + ranking.passed, "run")} failed. `,
                    rows.length ? "This goes most with failure." : "They took no path that sets them apart.",
                ),
                rows.length > 0 &&
                    html(
                        "div",
                        { class: "card flush" },
                        html(
                            "table",
                            { class: "suspects" },
                            html("thead", {}, html("tr", {}, headings)),
                            html("tbody", {}, rows),
                        ),
                    ),
            ),
        );
    },
};
