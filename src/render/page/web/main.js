// The header, the keys, and which view the address asks for.
import { backtraces } from "./backtraces.js";
import { flames } from "./calls.js";
import { index } from "./data.js";
import { html } from "./dom.js";
import { functionView, stepThroughPaths } from "./function.js";
import { currentPlace, linkTo } from "./links.js";
import { overview } from "./overview.js";
import { differences, suspects } from "./spectra.js";
import { parallelCalls } from "./speculation.js";

const views = [overview, functionView, flames, differences, suspects, parallelCalls, backtraces];

const tabs = views
    .filter((view) => view.tab)
    .map((view) =>
        html("a", { href: linkTo({ view: view === overview ? null : view.name }), "data-view": view.name }, view.tab),
    );
let requests = 0;

async function show() {
    const place = currentPlace();
    const view = views.find(({ name }) => name === place.view) ?? overview;
    const request = ++requests;
    const main = await view.draw(place);
    if (request !== requests) return;
    for (const tab of tabs) tab.ariaCurrent = tab.dataset.view === view.name ? "page" : null;
    if (!main.isConnected) document.querySelector("main")?.replaceWith(main);
    view.shown?.();
}

function switchTheme() {
    const root = document.documentElement;
    const isDark = root.dataset.theme
        ? root.dataset.theme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
}

async function goToSearch() {
    if (!document.getElementById("search")) {
        history.pushState(null, "", "#");
        await show();
    }
    document.getElementById("search")?.focus();
}

/** @type {Record<string, () => unknown>} */
const keys = {
    "/": goToSearch,
    j: () => stepThroughPaths(1),
    k: () => stepThroughPaths(-1),
    o: () => location.assign("#"),
    t: switchTheme,
};

addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
    if (
        event.target instanceof HTMLInputElement ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        !Object.hasOwn(keys, event.key)
    )
        return;
    event.preventDefault();
    keys[event.key]();
});

const themeButton = html("button", { "aria-label": "Switch between light and dark", title: "Light or dark (t)" }, "◐");
themeButton.onclick = switchTheme;
const key = (/** @type {string} */ name) => html("kbd", {}, name);
document
    .getElementById("waiting")
    ?.replaceWith(
        html(
            "header",
            {},
            html("h1", {}, html("span", { class: "brand" }, "footpath"), " ", index.title),
            html("nav", { "aria-label": "Views" }, tabs),
            html(
                "p",
                { class: "faint keys" },
                key("/"),
                " search ",
                key("j"),
                key("k"),
                " paths ",
                key("o"),
                " overview",
            ),
            themeButton,
        ),
        html("main"),
    );
show();
