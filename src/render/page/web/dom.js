// Builds elements. Strings always become text nodes, so nothing of the user's is ever read as markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {(Child | Child[])[]} children */
function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
    }
    for (const child of children.flat()) {
        if (child || child === 0) element.append(child instanceof Node ? child : String(child));
    }
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export function svg(tag, attributes = {}, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {(string | false | null | undefined)[]} names */
export function classes(...names) {
    return names.filter(Boolean).join(" ");
}

/** Scrolls the pane alone, and only if the element is out of sight. @param {Element} pane @param {Element | null} element */
export function reveal(pane, element) {
    if (!element) return;
    const outer = pane.getBoundingClientRect();
    const inner = element.getBoundingClientRect();
    if (inner.top < outer.top || inner.bottom > outer.bottom)
        pane.scrollTop += inner.top - outer.top - outer.height / 4;
    // A graph spreads to both sides of a box.
    const offCentre = (inner.left + inner.right - outer.left - outer.right) / 2;
    if (element instanceof SVGElement && Math.abs(offCentre) > outer.width / 4) pane.scrollLeft += offCentre;
}
