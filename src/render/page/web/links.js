// The address says all that is shown, so it can be shared: #view=function&name=lexer.c:next&path=12

/** @typedef {Record<string, string | undefined>} Place */

/**
 * A view is listed in main.js. `draw` may return the element that it returned last, changed.
 * @typedef {object} View
 * @property {string} name
 * @property {string | false} tab Its title in the header, if it has a tab there.
 * @property {(place: Place) => HTMLElement | Promise<HTMLElement>} draw
 * @property {() => void} [shown] Called once it is in the document.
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

/** @param {string} name @param {{path?: string | null, line?: number | string}} within */
export function linkToFunction(name, within = {}) {
    return linkTo({ view: "function", name, ...within });
}

/** @returns {Place} */
export function currentPlace() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}
