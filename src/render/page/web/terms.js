// The names of figures, each of which explains itself when it is chosen.
import { html } from "./dom.js";

/** @type {Record<string, string>} */
const meanings = {
    functions: "How many functions were called. A template, or a function with variants, counts once.",
    lines: "How many of the lines that have code ran.",
    branches: "How many outcomes of conditions and switches were taken. An if has two: true and false.",
    "MC/DC": "How many conditions in && and || were shown to change the result on their own.",
    paths: "A path is one whole way through a function, or through one turn of a loop. A function's score is the share of its paths that ran, or of a basis if it has more than 64. A file or a folder has the mean score of its functions.",
    score: "The share of this function's paths that ran. If it has more than 64, it is the share of a basis.",
    basis: "A largest set of paths of which none can be made by adding and subtracting the others: 21 paths, for 20 ifs in a row. A full basis takes every branch, and varies each decision on its own.",
    "def-use":
        "A definition-use pair is a place that sets a local variable and a place that reads that value. It is covered when one path does both.",
    cost: "The instructions on one run of this path, before optimisation and without those of its callees.",
    work: "A path's cost in instructions, times how often it ran. It is not time: footpath run --time measures that.",
    time: "Sampled time. A path's own has that of the libraries that it calls, and not that of your other functions.",
    calls: "How many times a function was entered.",
    ochiai: "A score from 0 to 1. It is 1 for code that every failing run reached, and no passing run.",
};

const explanation = html("p", { id: "explanation", popover: "auto", role: "status" });

/** @param {HTMLElement} button @param {string} text */
function explain(button, text) {
    if (!explanation.isConnected) document.body.append(explanation);
    explanation.textContent = text;
    explanation.showPopover();
    const { left, top, bottom } = button.getBoundingClientRect();
    const { width, height } = explanation.getBoundingClientRect();
    explanation.style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`;
    explanation.style.top = `${bottom + height + 12 < innerHeight ? bottom + 4 : top - height - 4}px`;
}

/** @param {string} name @param {string} text What is shown, if not the name. */
export function term(name, text = name) {
    if (!Object.hasOwn(meanings, name)) return text;
    const label = text === "?" && `About ${name}`;
    const button = html("button", { class: "term", title: meanings[name], "aria-label": label }, text);
    button.onclick = () => explain(button, meanings[name]);
    return button;
}
