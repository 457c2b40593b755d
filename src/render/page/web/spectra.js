// What one set of runs did that another did not, and what goes with failure.
import { index } from "./data.js";
import { html } from "./dom.js";
import { bar, counted, decisionList, functionLink, grouped } from "./parts.js";

const mostParts = 6;

/** @param {import("./data.js").Located} located @param {string | null} path @param {number} [line] */
function placeOf(located, path, line) {
    return [
        functionLink(located.link, located.function, { path, line }),
        html("span", { class: "faint" }, ` ${located.file}:${located.line}`),
    ];
}

/** @param {import("./data.js").Diff} diff @param {import("./data.js").Finding} finding */
function drawFinding(diff, finding) {
    // The page shows the second side, so the first's paths are there only if they are the same code.
    const only = finding.only
        .slice(0, mostParts)
        .flatMap(({ side, count, paths, events }) => [
            html(
                "p",
                {},
                html("span", { class: `tag ${side}` }, `${side === "first" ? "−" : "+"} only in ${diff[side]}`),
                ` ${grouped(Math.ceil(count))}×, on `,
                functionLink(side === "first" && finding.edited ? null : finding.link, `#${paths[0]}`, {
                    path: paths[0],
                }),
                paths.length > 1 && ` and ${counted(paths.length - 1, "more path")}`,
            ),
            decisionList(events),
        ]);
    const changed = finding.changed
        .slice(0, mostParts)
        .map(({ path, text }) =>
            html(
                "p",
                {},
                html("span", { class: "tag" }, "changed"),
                " ",
                functionLink(finding.link, `#${path}`, { path }),
                ` ${text}`,
            ),
        );
    const unlisted = Math.max(0, finding.only.length - mostParts) + Math.max(0, finding.changed.length - mostParts);
    return html(
        "li",
        { class: "card" },
        html(
            "h3",
            {},
            placeOf(finding, null, finding.edited ? undefined : finding.line),
            finding.cause && [" at ", html("code", {}, finding.cause)],
        ),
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
                        `Left out as noise: ${counted(diff.noise, "path")} that only some repeats of a command took.`,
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
        const lineup = index.locate;
        if (!lineup)
            return html("main", { class: "column" }, "This needs labelled runs that passed, and some that failed.");
        const rows = lineup.suspects.map((suspect) =>
            html(
                "tr",
                {},
                html("td", {}, suspect.score.toFixed(3), bar(suspect.score, "hot")),
                html("td", {}, `${grouped(suspect.failed)} of ${grouped(lineup.failed)}`),
                html("td", {}, `${grouped(suspect.passed)} of ${grouped(lineup.passed)}`),
                html(
                    "th",
                    { scope: "row" },
                    placeOf(suspect, suspect.path, suspect.line),
                    suspect.events.length > 1 && html("span", { class: "tag" }, "together on one path"),
                    decisionList(suspect.events),
                ),
            ),
        );
        const headings = [lineup.formula, "failed", "passed", "what they did"].map((title) =>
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
                    `${grouped(lineup.failed)} of ${counted(lineup.failed + lineup.passed, "run")} failed. This goes most with failure.`,
                ),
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
