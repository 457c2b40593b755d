// The address says all that is shown, so it can be shared: #view=function&name=lexer.c:next&path=12

/** @typedef {Record<string, string | undefined>} Address */

/**
 * A view is listed in main.js. `draw` may return the element that it returned last, changed.
 * @typedef {object} View
 * @property {string} name
 * @property {string | false} tab Its title in the header, if it has a tab there.
 * @property {(address: Address) => HTMLElement | Promise<HTMLElement>} draw Its `data-title` names the window, and its
 *     element with `data-start` gets the focus.
 * @property {(main: HTMLElement) => void} [shown] Called once it is in the document.
 * @property {Record<string, () => void>} [keys]
 */

/** @param {Record<string, string | number | null | undefined>} place */
export function linkTo(place) {
    const given = Object.entries(place).filter(([, value]) => value);
    const readable = (/** @type {unknown} */ value) =>
        encodeURIComponent(String(value)).replace(/%2F|%3A|%40/g, decodeURIComponent);
    return "#" + given.map(([key, value]) => `${key}=${readable(value)}`).join("&");
}

/** How an address names a line to mark. It has a file only if that is not the function's. @param {{file?: string, line: number}} place */
export function markOf({ file, line }) {
    return file ? `${file.replaceAll(",", "%2C")}:${line}` : String(line);
}

/** @typedef {{path?: string | null, line?: number | string, side?: string}} Within */

/** @param {string} name @param {number} [line] */
export function linkToFile(name, line) {
    return linkTo({ view: "file", name, line });
}

/** @param {string} name @param {Within} within */
export function linkToFunction(name, within = {}) {
    return linkTo({ view: "function", name, ...within });
}

/** @returns {Address} */
export function currentAddress() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}
