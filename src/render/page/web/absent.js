// What is shown for an address that leads nowhere.
import { html } from "./dom.js";
import { note } from "./parts.js";

const mostOffered = 5;

/** @param {string} text */
function letterPairs(text) {
    const padded = ` ${text.toLowerCase()} `;
    return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}

/** The last part of a link counts again on its own, since files are moved more often than functions are renamed. @param {string} link */
function pairsOfLink(link) {
    return [link, link.replace(/^[^:]*:|^.*\//, "")].map(letterPairs);
}

/** @param {string} wanted @param {string[]} names */
export function nearestNames(wanted, names) {
    const own = pairsOfLink(wanted);
    const likeness = (/** @type {string} */ name) =>
        pairsOfLink(name).reduce((sum, pairs, at) => {
            let shared = 0;
            for (const pair of own[at]) shared += Number(pairs.has(pair));
            return sum + shared / (own[at].size + pairs.size);
        }, 0);
    return names
        .map((name) => ({ name, score: likeness(name) }))
        .sort((left, right) => right.score - left.score)
        .slice(0, mostOffered)
        .map(({ name }) => name);
}

/** @param {string} message @param {[text: string, href: string][]} offers */
export function absentView(message, offers) {
    const items = offers.map(([text, href]) => html("li", {}, html("a", { class: "name", href }, text)));
    return html(
        "main",
        { class: "column", "data-title": "Not found" },
        note(message),
        items.length > 0 && html("section", {}, html("h2", {}, "The nearest"), html("ul", { class: "offers" }, items)),
        html("p", {}, html("a", { href: "#" }, "Go to the overview")),
    );
}
