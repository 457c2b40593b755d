// Which view the address asks for, and the keys.
import { absentView } from "./absent.js";
import { backtraces } from "./backtraces.js";
import { flames } from "./calls.js";
import { index } from "./data.js";
import { html } from "./dom.js";
import { fileView } from "./file.js";
import { functionView } from "./function.js";
import { drawHeader, focusView, searchBox, switchTheme } from "./header.js";
import { currentAddress, linkTo } from "./links.js";
import { overview } from "./overview.js";
import { restorePositions, savePositions } from "./scrolling.js";
import { differences, suspects } from "./spectra.js";
import { parallelCalls } from "./speculation.js";

const views = [overview, fileView, functionView, flames, differences, suspects, parallelCalls, backtraces];

const currentView = () => views.find(({ name }) => name === (currentAddress().view ?? overview.name));

/** @param {string | undefined} name */
function unknownView(name) {
    return absentView(
        `This page has no view ${name}.`,
        views.flatMap((view) => (view.tab ? [[view.tab, linkTo({ view: view.name })]] : [])),
    );
}

let requests = 0;

async function show() {
    const [address, view, request] = [currentAddress(), currentView(), ++requests];
    savePositions();
    const main = await (view?.draw(address) ?? unknownView(address.view));
    if (request !== requests) return;
    for (const tab of document.querySelectorAll("header nav a"))
        tab.ariaCurrent = tab.getAttribute("data-view") === view?.name ? "page" : null;
    const title = main.dataset.title ?? (view !== overview && view?.tab);
    document.title = [title, index.title, "footpath"].filter(Boolean).join(" · ");
    const isTyping = document.activeElement === searchBox && view === overview;
    const isNew = !main.isConnected;
    if (isNew) document.querySelector("main")?.replaceWith(main);
    if (!main.querySelector("[data-start]")) main.tabIndex = 0;
    if (!isTyping) searchBox.value = address.search ?? "";
    if (!isTyping && (isNew || document.activeElement === document.body)) focusView();
    view?.shown?.(main);
    restorePositions();
}

/** @param {number} step Through the links of a table, such as the results of a search. */
function focusNextRow(step) {
    const links = [...document.querySelectorAll(".tree tbody a")];
    const next = links[links.findIndex((link) => link === document.activeElement) + step];
    (next instanceof HTMLElement ? next : step < 0 ? searchBox : null)?.focus();
}

/** @returns {Record<string, () => unknown>} */
function currentKeys() {
    const rows = { ArrowDown: () => focusNextRow(1), ArrowUp: () => focusNextRow(-1) };
    return {
        "/": () => (searchBox.focus(), searchBox.select()),
        o: () => location.assign("#"),
        t: switchTheme,
        ...(document.activeElement?.matches(".tree tbody a") ? rows : {}),
        ...currentView()?.keys,
    };
}

addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
    const keys = currentKeys();
    const isOthers = event.target === searchBox || event.ctrlKey || event.metaKey || event.altKey;
    if (isOthers || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
});

document.getElementById("waiting")?.replaceWith(drawHeader(views, show), html("main"));
show();
