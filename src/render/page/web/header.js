// The bar above every view: its tabs, the search and the theme.
import { index } from "./data.js";
import { html } from "./dom.js";
import { currentAddress, linkTo } from "./links.js";
import { matchesOf } from "./search.js";
import { remember, remembered } from "./settings.js";

export const searchBox = html("input", {
    type: "search",
    id: "search",
    placeholder: "Search  ( / )",
    "aria-label": "Search files and functions",
    autocomplete: "off",
    spellcheck: "false",
});

export function switchTheme() {
    const root = document.documentElement;
    const isDark = root.dataset.theme
        ? root.dataset.theme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
    remember("theme", (root.dataset.theme = isDark ? "light" : "dark"));
}

export function focusView() {
    const start = document.querySelector("main [data-start]") ?? document.querySelector("main");
    if (start instanceof HTMLElement) start.focus({ preventScroll: true });
}

/** @param {() => void} show Draws the view that the address names. */
function connectSearch(show) {
    searchBox.oninput = () => {
        const { view, search, sort, order } = currentAddress();
        const address = linkTo({ search: searchBox.value, ...(view ? {} : { sort, order }) });
        if (search) history.replaceState(null, "", address);
        else history.pushState(null, "", address);
        show();
    };
    searchBox.onkeydown = (event) => {
        const best = event.key === "Enter" && searchBox.value.trim() && matchesOf(searchBox.value).at(0);
        const first = event.key === "ArrowDown" && document.querySelector(".tree tbody a");
        if (best || event.key === "Escape") focusView();
        if (best) location.assign(best.href);
        if (first instanceof HTMLElement) first.focus();
        return !best && !first && event.key !== "Escape";
    };
}

/** @param {import("./links.js").View[]} views The first is the overview. @param {() => void} show */
export function drawHeader(views, show) {
    const theme = remembered("theme");
    if (theme) document.documentElement.dataset.theme = theme;
    connectSearch(show);
    const tabs = views.flatMap(({ name, tab }, at) =>
        tab ? html("a", { href: linkTo({ view: at ? name : null }), "data-view": name }, tab) : [],
    );
    const skip = html("button", { class: "skip" }, "Skip to the content");
    const themeButton = html(
        "button",
        { class: "theme", "aria-label": "Switch between light and dark", title: "Light or dark (t)" },
        "◐",
    );
    skip.onclick = focusView;
    themeButton.onclick = switchTheme;
    return html(
        "header",
        {},
        skip,
        html("h1", {}, html("span", { class: "brand" }, "footpath"), " ", index.title),
        html("nav", { "aria-label": "Views" }, tabs),
        searchBox,
        themeButton,
    );
}
