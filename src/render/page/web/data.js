// What `footpath html` has put in the page. ../index.c and ../detail.c write it.

/** @typedef {[percent: number | null, ratio: string][]} Figures One for each of `kinds`. */
/** @typedef {{line: number, column?: number, text: string, outcome: string, label?: string, file?: string}} Decision */
/** @typedef {{link: string, name: string, file: string, line: number, calls: number, share: number, figures: Figures}} FunctionProfile */
/** @typedef {{link: string, id: string, summary: string, times: string, share: number}} HotPath */
/** @typedef {{by: string, paths: number, marks: {percent: number, paths: number}[], curve: [number, number][], hottest: HotPath[]}} Hot */
/** @typedef {{function: string, file: string, line: number, last_seen: boolean, decisions: Decision[], link: string | null, path: string | null}} Frame */
/** @typedef {{id: string, pid: number, command: string, started: string, state: string, fate: string, label: string, threads: {id: number, depth: number, frames: Frame[]}[]}} Death */

/**
 * @typedef {object} Index
 * @property {string} title
 * @property {string[]} notes
 * @property {{title: string, is_mean: boolean}[]} kinds
 * @property {Figures} figures
 * @property {Hot} hot
 * @property {{name: string, figures: Figures}[]} files
 * @property {FunctionProfile[]} functions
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
 * @property {string | null} [nearest] The rest are for one that did not.
 * @property {Decision[]} [differences]
 * @property {"feasible" | "infeasible" | "unknown"} [verdict]
 * @property {string[]} [inputs]
 * @property {Decision[]} [conflict]
 * @property {string} [reason]
 */

/** @typedef {[line: number, text: string, times?: string]} Row */
/** @typedef {{name: string, file?: string, problem: string | null, rows: Row[]}} Part Its `file` is as in a Decision. */
/** @typedef {{label: string[], ran: boolean}} Box */
/** @typedef {{from: number, to: number, outcome: string, times: string}} Arrow */

/**
 * @typedef {object} Detail
 * @property {string} name
 * @property {Part[]} parts The function's own file, and then any others that it has lines in.
 * @property {boolean} holds_paths
 * @property {number} path_count
 * @property {number} impossible
 * @property {boolean} is_estimate
 * @property {number} cold
 * @property {Path[]} paths
 * @property {Path[]} missing
 * @property {Decision[]} dead
 * @property {{line: number, file?: string, text: string}[]} unshown Conditions that MC/DC still demands.
 * @property {Calls | null} calls
 * @property {Box[]} boxes
 * @property {Arrow[]} arrows
 */

/** @typedef {{function: string, file: string, line: number, link: string | null}} Located */
/** @typedef {{side: "first" | "second", count: number, paths: string[], events: Decision[], also: Decision[]}} Novelty */
/** @typedef {Located & {cause: string | null, edited: boolean, only: Novelty[], changed: {path: string, text: string}[], consequences: string[]}} Finding */
/** @typedef {{name: string, only_first: Decision[], only_second: Decision[]}} Edit */
/** @typedef {{edited: Edit[], only_first: {name: string}[], only_second: {name: string}[]}} Unmatched */
/** @typedef {{first: string, second: string, summary: string, noise: number, finding_count: number, findings: Finding[], unmatched: Unmatched}} Diff */
/** @typedef {Located & {score: number, failed: number, passed: number, path: string, events: Decision[]}} Suspect */
/** @typedef {{formula: string, failed: number, passed: number, suspects: Suspect[]}} SuspectRanking */

/** @type {Index} */
export const index = JSON.parse(document.getElementById("index")?.textContent ?? "");

export const kinds = index.kinds.map((kind) => kind.title);

export const functionsByLink = new Map(index.functions.map((profiled) => [profiled.link, profiled]));

/** @type {string[] | undefined} */
let packedDetails;

/** @param {FunctionProfile} profiled @returns {Promise<Detail>} */
export function detailOf(profiled) {
    packedDetails ??= (document.getElementById("details")?.textContent ?? "").split("\n");
    const bytes = Uint8Array.from(atob(packedDetails[index.functions.indexOf(profiled)]), (byte) => byte.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
