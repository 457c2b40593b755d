// The handle between two panes.
import { html } from "./dom.js";
import { remember, remembered } from "./settings.js";

const paneShares = { least: 8, most: 70, step: 3 };

/**
 * Sets the CSS variable `name` of the page to a pane's width, as a percentage of the window's.
 * @param {string} name @param {string} label @param {number} usual @param {"left" | "right"} edge The one that the pane lies at.
 */
export function splitter(name, label, usual, edge) {
    const handle = html("div", {
        class: `splitter of-${name}`,
        role: "separator",
        tabindex: 0,
        "aria-orientation": "vertical",
        "aria-label": `Width of the ${label}`,
        "aria-valuemin": paneShares.least,
        "aria-valuemax": paneShares.most,
    });
    const set = (/** @type {number} */ wanted) => {
        const share = Math.round(10 * Math.min(paneShares.most, Math.max(paneShares.least, wanted))) / 10;
        document.documentElement.style.setProperty(`--${name}`, `${share}vw`);
        handle.setAttribute("aria-valuenow", String(share));
        return share;
    };
    let share = set(Number(remembered(name)) || usual);
    const change = (/** @type {number} */ wanted) => remember(name, (share = set(wanted)));
    handle.onpointerdown = (event) => {
        event.preventDefault();
        handle.setPointerCapture(event.pointerId);
    };
    handle.onpointermove = ({ pointerId, clientX }) => {
        if (handle.hasPointerCapture(pointerId))
            change((100 * (edge === "left" ? clientX : innerWidth - clientX)) / innerWidth);
    };
    handle.ondblclick = () => change(usual);
    handle.onkeydown = ({ key }) => {
        const rightwards = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
        if (rightwards) change(share + rightwards * (edge === "left" ? 1 : -1) * paneShares.step);
    };
    return handle;
}
