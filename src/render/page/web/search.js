// Finds files and functions by name.
import { files, functions } from "./data.js";
import { linkToFile, linkToFunction } from "./links.js";

/** @typedef {{found: import("./data.js").Place | import("./data.js").FunctionProfile, href: string, rank: number}} Match */

/** Lower is better. A C++ name may be given without its scopes, template arguments and parameters. @param {string} name @param {string} query */
function rankOf(name, query) {
    const bare = name.replace(/(?<=.)[<(@].*/, "");
    const forms = [name, bare, bare.replace(/.*(::|\/)/, "")];
    if (forms.includes(query)) return 0;
    const [lowered, wanted] = [forms.map((form) => form.toLowerCase()), query.toLowerCase()];
    if (lowered.includes(wanted)) return 1;
    return lowered.some((form) => form.startsWith(wanted)) ? 2 : lowered[0].includes(wanted) ? 3 : 4;
}

/** Each word must be in the name or the file. `parser.c:120` leads to that line. @param {string} text @returns {Match[]} */
export function matchesOf(text) {
    const [, query, line] = /^\s*(?:\.\/)?(.*?)(?::(\d+)(?::\d+)?:?)?\s*$/s.exec(text) ?? [];
    const words = query.toLowerCase().split(/\s+/);
    const hasWords = (/** @type {string} */ name) => words.every((word) => name.toLowerCase().includes(word));
    const fileMatches = files
        .filter(({ name }) => hasWords(name))
        .map((found) => ({ found, href: linkToFile(found.name, Number(line)), rank: rankOf(found.name, query) }));
    const functionMatches = (line ? [] : functions)
        .filter(({ link, name }) => hasWords(`${link} ${name}`))
        .sort((left, right) => Number(right.ran) - Number(left.ran) || right.share - left.share)
        .map((found) => ({
            found,
            get href() {
                return linkToFunction(found.link);
            },
            rank: found.link === query ? 0 : rankOf(found.name, query),
        }));
    return [...fileMatches, ...functionMatches].sort((left, right) => left.rank - right.rank);
}
