// What is known of one line: its outcomes, the paths through it, and the tests that reach it.
import { detailOf, functions, index } from "./data.js";
import { html } from "./dom.js";
import { linkToFunction, markOf } from "./links.js";
import { remarkText } from "./listing.js";
import { counted, functionLink, grouped, timesText } from "./parts.js";

const mostOfLine = { functions: 6, paths: 8, tests: 8 };

/** The rest are behind a button. @param {HTMLElement[]} items @param {number} most */
function shortList(items, most) {
    const list = html("ul", {}, items.slice(0, most));
    if (items.length <= most) return list;
    const button = html("button", { class: "more" }, `Show ${grouped(items.length - most)} more`);
    const last = list.appendChild(html("li", {}, button));
    button.onclick = () => {
        for (const item of items.slice(most)) last.before(item);
        last.remove();
    };
    return list;
}

/** @param {import("./data.js").SourceFile} source @param {number} line */
function outcomesAt(source, line) {
    const items = source.branches
        .filter((branch) => branch[0] === line)
        .flatMap(([, condition, outcome, times]) => [
            condition !== null && html("dt", {}, html("code", {}, condition)),
            html(
                "dd",
                { class: times === "0" && "lacking" },
                `${outcome}: `,
                times === "0" ? "✗ never" : timesText(times),
            ),
        ]);
    return items.length ? [html("h3", {}, "Outcomes"), html("dl", { class: "outcomes" }, items)] : [];
}

/** @param {import("./data.js").FunctionProfile} profiled @param {import("./data.js").Place} file @param {number} line */
async function pathsThrough(profiled, file, line) {
    const detail = await detailOf(profiled);
    const part = detail.parts.findIndex(({ name }) => name === file.name);
    if (!detail.parts[part]?.rows.some(([own, , times]) => own === line && times)) return [];
    const mark = markOf({ file: part ? file.name : undefined, line });
    const items = [...detail.paths, ...(detail.missing ?? [])]
        .filter((path) => path.lines[part].includes(line) && path.verdict !== "infeasible")
        .map((path) =>
            html(
                "li",
                {},
                html("a", { href: linkToFunction(profiled.link, { path: path.id, line: mark }) }, `#${path.id}`),
                path.times ? ` ${path.times}× ` : html("span", { class: "tag" }, "to test"),
                html("span", { class: "faint" }, ` ${path.summary}`),
            ),
        );
    const unlisted = detail.path_count - detail.paths.length;
    return [
        html("h3", {}, "Paths of ", functionLink(profiled.link, profiled.name, { line: mark })),
        items.length ? shortList(items, mostOfLine.paths) : html("p", { class: "faint" }, "None that the page lists."),
        unlisted > 0 && html("p", { class: "faint" }, `The page lacks its ${grouped(unlisted)} lightest paths.`),
    ];
}

/** @param {string} set */
function testsIn(set) {
    if (!index.tests.length)
        return [html("p", { class: "faint" }, "footpath run --each-test records which tests reach a line.")];
    const bits = atob(set);
    const items = index.tests
        .filter((_, at) => (bits.charCodeAt(at >> 3) >> (at & 7)) & 1)
        .sort((left, right) => Number(left[1]) - Number(right[1]))
        .map(([label, passed]) => html("li", {}, label, !passed && html("span", { class: "tag alarm" }, "failed")));
    const title = `${items.length ? counted(items.length, "test") : "No test"} reach${items.length > 1 ? "" : "es"} it`;
    return [
        html("h3", {}, title),
        html("div", { class: "tests" }, items.length > 0 && shortList(items, mostOfLine.tests)),
    ];
}

/** @param {import("./data.js").Place} file @param {import("./data.js").SourceFile} source @param {number} line */
export async function drawLine(file, source, line) {
    const counts = source.lines.get(line);
    const owners = source.functions
        .filter(([, first, last]) => first <= line && line <= last)
        .map(([number]) => functions[number])
        .sort((left, right) => right.calls - left.calls);
    const title = (/** @type {string} */ text) => html("h2", {}, `Line ${grouped(line)} ${text}`);
    if (!counts) {
        const inside = owners.length > 0 && html("p", {}, "It is in ", functionLink(owners[0].link, owners[0].name));
        return [title("has no code that counts"), inside];
    }
    const paths = await Promise.all(owners.slice(0, mostOfLine.functions).map((one) => pathsThrough(one, file, line)));
    const others = owners
        .slice(mostOfLine.functions)
        .map((one) => html("li", {}, functionLink(one.link, one.name, { line })));
    return [
        title(!counts.count ? "never ran" : source.lacks_counts ? "ran" : `ran ${counts.count.toLocaleString("en")}×`),
        ...source.remarks.flatMap(([own, , , text]) =>
            own === line ? html("p", { class: "unshown" }, remarkText(text)) : [],
        ),
        ...outcomesAt(source, line),
        ...(counts.count ? testsIn(source.test_sets[counts.testSet]) : []),
        ...paths.flat(),
        ...(others.length ? [html("h3", {}, "Also in"), shortList(others, 0)] : []),
    ];
}
