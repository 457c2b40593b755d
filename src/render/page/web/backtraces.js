// How each process that died, or is still running, got to where it is.
import { index } from "./data.js";
import { html } from "./dom.js";
import { counted, decisionList, grouped, placeOf } from "./parts.js";

/** @param {import("./data.js").Frame} frame */
function drawFrame(frame) {
    return html(
        "li",
        {},
        placeOf(frame, frame.path, [frame]),
        frame.last_seen && html("span", { class: "tag alarm" }, "◆ last seen here"),
        decisionList(frame.decisions),
    );
}

/** @param {import("./data.js").Death} death */
function drawDeath(death) {
    const threads = death.threads.flatMap(({ id, depth, frames }) => [
        html("h3", {}, `Thread ${id}`),
        html("ol", { class: "frames", start: 0 }, frames.map(drawFrame)),
        depth > frames.length &&
            html(
                "p",
                { class: "faint" },
                `It has ${counted(depth - frames.length, "more frame")}; footpath where --all shows them.`,
            ),
    ]);
    return html(
        "section",
        {},
        html("h2", {}, html("code", {}, death.command), ` ${death.fate}`),
        html(
            "div",
            { class: "card" },
            html(
                "p",
                { class: "faint" },
                `Process ${death.pid}, started ${new Date(death.started).toLocaleString()}`,
                death.label && `, in the run ${death.label}`,
            ),
            threads,
        ),
    );
}

/** @type {import("./links.js").View} */
export const backtraces = {
    name: "backtraces",
    tab: index.deaths.length > 0 && "Backtraces",
    draw() {
        const unlisted = index.death_count - index.deaths.length;
        return html(
            "main",
            { class: "column" },
            index.deaths.map(drawDeath),
            unlisted > 0 && html("p", { class: "faint" }, `footpath runs lists ${grouped(unlisted)} more.`),
            !index.death_count && html("p", {}, "No process has died."),
        );
    },
};
