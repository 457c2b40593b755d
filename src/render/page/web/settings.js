// What the reader has chosen, for every page. Where the browser forbids storage, it lasts only for the visit.

/** @param {string} name */
export function remembered(name) {
    try {
        return localStorage.getItem(`footpath.${name}`);
    } catch {
        return null;
    }
}

/** @param {string} name @param {string | number} value */
export function remember(name, value) {
    try {
        localStorage.setItem(`footpath.${name}`, String(value));
    } catch {
        // See above.
    }
}
