// Folders, their files, and the functions of those, as a tree.
import { files, folders, functions } from "./data.js";
import { linkToFile } from "./links.js";

/**
 * @typedef {object} Entry
 * @property {"folder" | "file" | "definition" | "function"} kind
 * @property {string} name
 * @property {import("./data.js").Figures} figures
 * @property {number} calls
 * @property {number} share
 * @property {Entry[]} children
 * @property {string} [href] Of a file.
 * @property {string} [path] Of a folder: its name where no other is shown above it.
 * @property {import("./data.js").FunctionProfile} [profiled]
 */

/** @param {Entry["kind"]} kind @param {string} name @param {import("./data.js").Figures} figures @returns {Entry} */
function newEntry(kind, name, figures) {
    return { kind, name, figures, calls: 0, share: 0, children: [] };
}

/** @param {import("./data.js").FunctionProfile} profiled @returns {Entry} */
function functionEntry(profiled) {
    const { name, figures, calls, share } = profiled;
    return { kind: "function", name, figures, calls, share, children: [], profiled };
}

/** @param {Entry} entry */
function addUp(entry) {
    for (const child of entry.children) {
        addUp(child);
        entry.calls += child.calls;
        entry.share += child.share;
    }
}

/** A folder that holds only another is one entry with it. @param {Entry} entry @returns {Entry} */
function compacted(entry) {
    if (entry.kind !== "folder") return entry;
    const [only, ...others] = entry.children;
    if (only?.kind === "folder" && !others.length) return compacted({ ...only, name: entry.name + only.name });
    return { ...entry, children: entry.children.map(compacted) };
}

const lastPart = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);

/** @type {Map<import("./data.js").Place | import("./data.js").FunctionProfile, Entry>} */
export const entriesByPlace = new Map();

function gatherEntries() {
    const folderEntries = folders.map(({ name, figures }) => ({
        ...newEntry("folder", `${lastPart(name)}/`, figures),
        path: `${name}/`,
    }));
    /** @type {Entry[]} */
    const roots = [];
    folders.forEach(({ folder }, at) => (folderEntries[folder]?.children ?? roots).push(folderEntries[at]));
    const byName = new Map();
    for (const file of files) {
        const entry = { ...newEntry("file", lastPart(file.name), file.figures), href: linkToFile(file.name) };
        folderEntries[file.folder]?.children.push(entry);
        byName.set(file.name, entry);
        entriesByPlace.set(file, entry);
    }
    const definitions = new Map();
    for (const profiled of functions) {
        const { definition, file } = profiled;
        if (definition && !definitions.has(definition)) {
            definitions.set(definition, newEntry("definition", definition.name, definition.figures));
            byName.get(file)?.children.push(definitions.get(definition));
        }
        const entry = functionEntry(profiled);
        (definitions.get(definition) ?? byName.get(file))?.children.push(entry);
        entriesByPlace.set(profiled, entry);
    }
    roots.forEach(addUp);
    return (roots.length === 1 ? roots[0].children : roots)
        .map(compacted)
        .map((entry) => (entry.path ? { ...entry, name: entry.path } : entry));
}

/** What the folder that holds everything has. */
export const topEntries = gatherEntries();
