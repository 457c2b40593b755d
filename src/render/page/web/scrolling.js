// Back and Forward return to where each pane was. The browser does that only for the window, which never scrolls here.

/** @type {Map<number, [top: number, left: number][]>} By entry of the history. */
const positions = new Map();

let shownEntry = 0;

const scrollers = () => [...document.querySelectorAll("main, main .pane")];

/** Call it before the view changes. */
export function savePositions() {
    positions.set(
        shownEntry,
        scrollers().map((pane) => [pane.scrollTop, pane.scrollLeft]),
    );
}

/** And this afterwards. */
export function restorePositions() {
    if (!history.state?.entry) history.replaceState({ entry: Math.random() }, "");
    shownEntry = history.state.entry;
    const saved = positions.get(shownEntry);
    scrollers().forEach((pane, at) => saved?.[at] && pane.scrollTo({ top: saved[at][0], left: saved[at][1] }));
}
