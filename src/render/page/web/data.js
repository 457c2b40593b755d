// What `footpath html` has put in the page. The C files in the folder above write it.

/** @typedef {[percent: number | null, ratio: string][]} Figures One for each of `kinds`. */
/** @typedef {{line: number, column?: number, text: string, outcome: string, label?: string, file?: string}} Decision */
/** @typedef {{number: number, link: string, name: string, file: string, line: number, calls: number, ran: boolean, share: number, figures: Figures, definition?: Definition}} FunctionProfile */
/** @typedef {{name: string, figures: Figures, members: FunctionProfile[]}} Definition A template, or a function with variants. */
/** @typedef {{number: number, name: string, folder: number, figures: Figures}} Place A file or a folder. The top folder's own is -1. */
/** @typedef {{link: string, id: string, summary: string, times: string, share: number}} HotPath */
/** @typedef {{by: string, paths: number, marks: {percent: number, paths: number}[], curve: [number, number][], hottest: HotPath[]}} Hot */
/** @typedef {{function: string, file: string, line: number, last_seen: boolean, decisions: Decision[], link: string | null, path: string | null}} Frame */
/** @typedef {{id: string, pid: number, command: string, started: string, state: string, fate: string, label: string, threads: {id: number, depth: number, frames: Frame[]}[]}} Death */

/**
 * @typedef {object} Index
 * @property {string} title
 * @property {string[]} notes
 * @property {{title: string, is_mean: boolean}[]} kinds
 * @property {boolean} has_changes
 * @property {boolean} lacks_counts Some of the data only says what ran.
 * @property {number} details_in_pack
 * @property {Hot} hot
 * @property {[label: string, passed: boolean][]} tests
 * @property {Death[]} deaths
 * @property {number} death_count
 * @property {Diff} [diff]
 * @property {SuspectRanking} [locate]
 * @property {Speculation} [speculation]
 * @property {Flames | null} flames
 */

/**
 * Shares are null without samples, and calls where only samples tell of them.
 * @typedef {{name: string, link: string | null}} Callee
 * @typedef {{arcs: (Callee & {calls: string | null, total: number | null})[], count: number, unnamed: number}} Arcs
 * @typedef {{self: number | null, total: number | null, callers: Arcs, callees: Arcs}} Calls
 * @typedef {Callee & {parent: number, amount: string, total: number, path?: string}} FlameBox The first is the root.
 * @typedef {Callee & {calls: string | null, self: number, total: number, caller: Callee | null}} HotFunction
 * @typedef {{by: string, summary: string, boxes: FlameBox[], hottest: HotFunction[]}} Flames
 */

/**
 * @typedef {{file: string | null, line: number}} SourceLine
 * @typedef {{variable: string, write: SourceLine, read: SourceLine}} Conflict
 * @typedef {SourceLine & {caller: string, callee: string, spawns: number, squashes: number, cycles: number,
 *     gain: number, conflict: Conflict | null, unknown: string | null}} SpawnSite
 * @typedef {{name: string, speedup: number, spawns: number, squashes: number}} Strategy
 * @typedef {{cycles: number, threads: number, strategies: Strategy[], sites: SpawnSite[]}} Speculation
 */

/**
 * @typedef {object} Path
 * @property {string} id
 * @property {string} summary
 * @property {number} cost
 * @property {Decision[]} decisions
 * @property {number[][]} lines By part.
 * @property {number[]} boxes
 * @property {number[]} arrows
 * @property {string} [times] This and the next two are for a path that ran.
 * @property {number} [share]
 * @property {string} [each]
 * @property {string} [other_times] On the other side of a comparison.
 * @property {string | null} [nearest] The rest are for one that did not.
 * @property {Decision[]} [differences]
 * @property {"feasible" | "infeasible" | "unknown"} [verdict]
 * @property {string[]} [inputs]
 * @property {Decision[]} [conflict]
 * @property {string} [reason]
 */

/** @typedef {[line: number, text: string, times?: string]} Row Its text comes from its file, if the page has that. */
/** @typedef {{name: string, file?: string, problem: string | null, rows: Row[]}} Part Its `file` is as in a Decision. */
/** @typedef {{label: string[], ran: boolean}} Box */
/** @typedef {{from: number, to: number, outcome: string, times: string}} Arrow */

/**
 * @typedef {object} Detail
 * @property {string} name
 * @property {string} calls_text
 * @property {Part[]} parts The function's own file, and then any others that it has lines in.
 * @property {boolean} holds_paths
 * @property {number} path_count
 * @property {boolean} is_estimate
 * @property {number} cold
 * @property {Path[]} paths
 * @property {Box[]} boxes
 * @property {Arrow[]} arrows
 * @property {number} [impossible] One side of a comparison lacks the rest.
 * @property {Path[]} [missing]
 * @property {Decision[]} [dead]
 * @property {{line: number, file?: string, text: string}[]} [unshown] Conditions that MC/DC still demands.
 * @property {Calls | null} [calls]
 * @property {[covered: number, total: number]} [basis] If it has too many paths to be asked for them all.
 */

/** @typedef {[line: number, column: number, condition: string, text: string, isOfMcdc: boolean]} Remark */

/**
 * @typedef {object} SourceFile
 * @property {string[] | null} text
 * @property {string | null} problem
 * @property {boolean} lacks_counts
 * @property {Map<number, {count: bigint, testSet: number}>} lines Those that have code.
 * @property {string[]} test_sets Each is base64, with a bit for each test.
 * @property {[number: number, first: number, last: number][]} functions
 * @property {Remark[]} remarks
 * @property {[line: number, condition: string | null, outcome: string, times: string][]} branches Only a decision's first has its condition.
 * @property {number[]} changed
 */

/** @typedef {{function: string, file: string, line: number, link: string | null}} Located */
/** @typedef {{side: "first" | "second", count: number, paths: string[], events: Decision[], also: Decision[]}} Novelty */
/** @typedef {Located & {side: "first" | "second", cause: string | null, edited: boolean, only: Novelty[], changed: {path: string, text: string}[], consequences: string[]}} Finding */
/** @typedef {{name: string, only_first: Decision[], only_second: Decision[]}} Edit */
/** @typedef {{edited: Edit[], only_first: {name: string}[], only_second: {name: string}[]}} Unmatched */
/** @typedef {{first: string, second: string, summary: string, noise: number, finding_count: number, findings: Finding[], unmatched: Unmatched}} Diff */
/** @typedef {Located & {score: number, failed: number, passed: number, path: string, events: Decision[]}} Suspect */
/** @typedef {{formula: string, failed: number, passed: number, suspects: Suspect[]}} SuspectRanking */

/**
 * Each number of a list of figures is an index into `figures`.
 * @typedef {[name: string, figures: number[], folder: number][]} PackedPlaces
 * @typedef {object} Lists
 * @property {Figures} figures
 * @property {number[]} totals
 * @property {PackedPlaces} folders
 * @property {PackedPlaces} files
 * @property {[name: string, figures: number[], members: number[]][]} definitions
 * @property {[file: string, name: string, title: string | null, line: number, calls: number, ran: number, share: number, figures: number[]][]} functions
 */

const textOf = (/** @type {string} */ id) => document.getElementById(id)?.textContent ?? "";

/** @type {Index} */
export const index = JSON.parse(textOf("index"));

/** @type {Lists} */
const lists = JSON.parse(textOf("lists"));

const figuresOf = (/** @type {number[]} */ numbers) => numbers.map((number) => lists.figures[number]);

/** @param {PackedPlaces} packed @returns {Place[]} */
function placesOf(packed) {
    return packed.map(([name, figures, folder], number) => ({ number, name, folder, figures: figuresOf(figures) }));
}

export const kinds = index.kinds.map((kind) => kind.title);
export const totals = figuresOf(lists.totals);
export const folders = placesOf(lists.folders);
export const files = placesOf(lists.files);

/** @type {FunctionProfile[]} */
export const functions = lists.functions.map(([file, name, title, line, calls, ran, share, figures], number) => ({
    number,
    link: `${file}:${name}`,
    name: title ?? name,
    file,
    line,
    calls,
    ran: Boolean(ran || calls),
    share,
    figures: figuresOf(figures),
}));

for (const [name, figures, members] of lists.definitions) {
    const definition = { name, figures: figuresOf(figures), members: members.map((number) => functions[number]) };
    for (const member of definition.members) member.definition = definition;
}

export const functionsByLink = new Map(functions.map((profiled) => [profiled.link, profiled]));
export const filesByName = new Map(files.map((file) => [file.name, file]));

/** @type {Record<string, string[]>} */
const packs = {};

/** @param {string} id @param {number} number */
function unpack(id, number) {
    packs[id] ??= textOf(id).split("\n");
    const binary = atob(packs[id][number]);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const mostFilesKept = 8;

/** @type {Map<Place, Promise<SourceFile>>} */
const unpackedFiles = new Map();

/** @param {Place} file @returns {Promise<SourceFile>} */
async function unpackFile(file) {
    const packed = await unpack("files", file.number);
    const lines = new Map();
    for (const entry of packed.lines ? packed.lines.split(",") : []) {
        const [line, count, testSet] = entry.split(" ");
        lines.set(Number(line), { count: BigInt(count), testSet: Number(testSet) });
    }
    return { ...packed, text: packed.text?.split("\n") ?? null, lines };
}

/** @param {Place} file */
export function sourceOf(file) {
    const source = unpackedFiles.get(file) ?? unpackFile(file);
    unpackedFiles.delete(file);
    unpackedFiles.set(file, source);
    if (unpackedFiles.size > mostFilesKept) unpackedFiles.delete([...unpackedFiles.keys()][0]);
    return source;
}

/** @param {Detail} detail */
async function withText(detail) {
    for (const part of detail.parts) {
        const file = filesByName.get(part.name);
        const text = file && part.rows.some((row) => row[1] === null) ? (await sourceOf(file)).text : null;
        for (const row of part.rows) row[1] ??= text?.[row[0] - 1] ?? "";
    }
    return detail;
}

/** @param {FunctionProfile} profiled @returns {Promise<Detail>} */
export async function detailOf({ number }) {
    const details = await unpack("details", Math.floor(number / index.details_in_pack));
    return withText(details[number % index.details_in_pack]);
}

/** @param {string} link @returns {Promise<{sides: Detail[], is_same_code: boolean} | undefined>} */
export async function sidesOf(link) {
    const number = index.diff?.findings.findIndex((finding) => finding.link === link) ?? -1;
    if (number < 0) return undefined;
    const comparison = await unpack("sides", number);
    await Promise.all(comparison.sides.map(withText));
    return comparison;
}
