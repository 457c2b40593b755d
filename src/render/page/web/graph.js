// A function's graph, with one path lit. A large one is cut down to that path and the branches off it.
import { classes, html, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { timesText } from "./parts.js";

const mostBoxes = 80;
const mostBoxesNearPath = 1500;
const letter = { height: 15, padding: 7, most: 36, narrowestBox: 90 };

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** Measured large, where no glyph is fitted to pixels, as none is in a picture that is scaled. @param {string} line */
function widthOf(line) {
    ruler.font = `110px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
    return ruler.measureText(line).width / 10;
}

/** A decision is wrapped. A statement is cut short, since the source has it whole. @param {import("./data.js").Box} box */
function linesOfBox({ label }) {
    const wrapped = new RegExp(`.{1,${letter.most}}(?: +|$)|.{${letter.most}}`, "gu");
    return label.flatMap((line) => {
        const letters = [...line];
        if (letters.length <= letter.most) return line;
        if (!/ \?( in \S+)?$/.test(line)) return `${letters.slice(0, letter.most - 1).join("")}…`;
        return (line.match(wrapped) ?? []).map((piece, at) => (at ? "  " : "") + piece.trimEnd());
    });
}

/** @param {import("./data.js").Box} box @param {string[]} labels Those that stand at its foot. */
function sizeOf(box, labels) {
    const lines = linesOfBox(box);
    const width = Math.max(letter.narrowestBox, ...lines.map(widthOf)) + 2 * letter.padding;
    return {
        width,
        height: lines.length * letter.height + letter.padding + 2,
        room: width / 3 + 2 * Math.max(0, ...labels.map(widthOf)),
    };
}

/** @param {import("./data.js").Detail} detail @param {import("./data.js").Path | undefined} path */
function boxesToDraw(detail, path) {
    if (detail.boxes.length <= mostBoxes || !path) return detail.boxes.map((_, box) => box).slice(0, mostBoxes);
    const lit = new Set(path.boxes);
    const ways = new Map();
    for (const { from } of detail.arrows) ways.set(from, (ways.get(from) ?? 0) + 1);
    const near = detail.arrows.filter(
        ({ from }, arrow) => lit.has(from) && (ways.get(from) === 2 || path.arrows.includes(arrow)),
    );
    return [...new Set([...lit, ...near.map(({ to }) => to)])]
        .sort((left, right) => left - right)
        .slice(0, mostBoxesNearPath);
}

/** @param {import("./layout.js").LayoutNode[]} route @param {number} start Where it leaves its box. */
function outlineDown(route, start) {
    let [x, y] = [start, route[0].y + route[0].height];
    let outline = `M${x},${y}`;
    for (const node of route.slice(1)) {
        const leeway = node.isBox ? node.width / 3 : 0;
        const next = node.x + Math.max(-leeway, Math.min(leeway, (x - node.x) / 3));
        const middle = (y + node.top) / 2;
        outline += `C${x},${middle} ${next},${middle} ${next},${node.top - 8}V${node.y}`;
        [x, y] = [next, node.y + node.height];
        if (!node.isBox) outline += `V${y}`;
    }
    return outline;
}

/** @param {import("./layout.js").LayoutNode[]} route @param {number} start @param {number} lane */
function outlineBack([from, to], start, lane) {
    const bottom = from.y + from.height;
    return `M${start},${bottom}V${bottom + 20}H${lane}V${to.top - 14}H${to.x + to.width / 2 - 12}V${to.y}`;
}

/** @param {import("./data.js").Box} box @param {import("./layout.js").LayoutNode} node @param {boolean} isLit */
function drawBox(box, node, isLit) {
    const left = node.x - node.width / 2;
    return svg(
        "g",
        { class: classes("box", isLit && "lit", !box.ran && "unrun") },
        svg("title", {}, box.label.join("\n")),
        svg("rect", { x: left, y: node.y, width: node.width, height: node.height, rx: 5 }),
        linesOfBox(box).map((line, at) =>
            svg("text", { x: left + letter.padding, y: node.y + (at + 1) * letter.height }, line),
        ),
    );
}

/**
 * Arrows leave a box side by side, in the order in which they fan out.
 * @param {ReturnType<typeof layOut>} layout @param {number} link
 */
function departureOf(layout, link) {
    const from = layout.routes[link][0];
    const heading = (/** @type {number} */ other) => layout.lanes[other] ?? layout.routes[other][1].x;
    const siblings = layout.routes.flatMap((route, other) => (route[0] === from ? [other] : []));
    const place = siblings.sort((left, right) => heading(left) - heading(right)).indexOf(link);
    return { x: from.x + ((place + 1) / (siblings.length + 1) - 0.5) * from.width, place, count: siblings.length };
}

/** @param {import("./data.js").Arrow} arrow @param {string} times */
function labelOf(arrow, times) {
    return arrow.outcome ? `${arrow.outcome} ${timesText(times)}` : "";
}

/** @param {import("./data.js").Arrow} arrow @param {ReturnType<typeof layOut>} layout @param {number} link @param {boolean} isLit @param {string} times */
function drawArrow(arrow, layout, link, isLit, times) {
    const route = layout.routes[link];
    const lane = layout.lanes[link];
    const { x, place, count } = departureOf(layout, link);
    const end = route[route.length - 1];
    const isLeft = count === 2 && place === 0;
    const at =
        count > 2 && lane === null
            ? { x: route[1].x, y: route[1].y, "text-anchor": "middle" }
            : { x: x + (isLeft ? -6 : 6), y: route[0].y + route[0].height + 13, "text-anchor": isLeft && "end" };
    const label = labelOf(arrow, times);
    return svg(
        "g",
        { class: classes("arrow", isLit && "lit", arrow.times === "0" && "unrun") },
        svg("title", {}, label || timesText(times)),
        svg("path", {
            d: lane === null ? outlineDown(route, x) : outlineBack([route[0], end], x, lane),
            "marker-end": `url(#${isLit ? "lit-head" : "head"})`,
        }),
        svg("text", at, label),
    );
}

/** @param {string} id */
function arrowHead(id) {
    return svg(
        "marker",
        {
            id,
            viewBox: "0 0 8 8",
            refX: 7,
            refY: 4,
            markerWidth: 9,
            markerHeight: 9,
            markerUnits: "userSpaceOnUse",
            orient: "auto",
        },
        svg("path", { d: "M0,0L8,4L0,8z" }),
    );
}

/** @param {import("./function.js").Subject} subject @param {import("./data.js").Path | undefined} path */
export function drawGraph({ detail, both }, path) {
    const drawn = boxesToDraw(detail, path);
    const places = new Map(drawn.map((box, place) => [box, place]));
    const [litBoxes, litArrows] = [new Set(path?.boxes), new Set(path?.arrows)];
    const links = detail.arrows
        .map((arrow, id) => ({
            arrow,
            times: (both ?? [detail]).map((side) => side.arrows[id].times).join("→"),
            isLit: litArrows.has(id),
            from: places.get(arrow.from) ?? -1,
            to: places.get(arrow.to) ?? -1,
        }))
        .filter(({ from, to }) => from >= 0 && to >= 0)
        .sort((left, right) => left.from - right.from);
    /** @type {string[][]} */
    const labels = drawn.map(() => []);
    for (const { from, arrow, times } of links) labels[from].push(labelOf(arrow, times));
    // A switch has too many for its foot, so they stand further down its arrows.
    const isSwitch = (/** @type {number} */ place) => labels[place].length > 2;
    const layout = layOut(
        drawn.map((box, place) => sizeOf(detail.boxes[box], isSwitch(place) ? [] : labels[place])),
        links.map(({ from, to, arrow, times }) => ({
            from,
            to,
            labelWidth: isSwitch(from) ? widthOf(labelOf(arrow, times)) : 0,
        })),
    );
    const arrows = links.map(({ arrow, isLit, times }, link) => drawArrow(arrow, layout, link, isLit, times));
    const [width, height] = [layout.width + 120, layout.height + 36];
    const picture = svg(
        "svg",
        {
            viewBox: `${layout.left - 60} -24 ${width} ${height}`,
            style: `max-width: ${width}px; min-width: ${0.72 * width}px`,
            role: "img",
            "aria-label": "The function's graph",
        },
        svg("defs", {}, arrowHead("head"), arrowHead("lit-head")),
        arrows.filter((_, link) => !links[link].isLit),
        arrows.filter((_, link) => links[link].isLit),
        drawn.map((box, place) => drawBox(detail.boxes[box], layout.nodes[place], litBoxes.has(box))),
    );
    const part = path ? "this path and the branches off it" : "its start";
    return [
        drawn.length < detail.boxes.length &&
            html(
                "p",
                { class: "faint caption" },
                `The graph has ${detail.boxes.length} boxes, so only ${part} ${path ? "are" : "is"} drawn.`,
            ),
        picture,
    ];
}
