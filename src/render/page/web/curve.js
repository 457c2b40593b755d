// The share of the work that the N hottest paths do, with N on a logarithmic axis.
import { svg } from "./dom.js";
import { counted, grouped } from "./parts.js";

const frame = { width: 560, height: 290, left: 44, right: 20, top: 12, bottom: 42 };

/** @param {import("./data.js").Hot} hot */
export function drawCurve(hot) {
    const decades = Math.max(1, Math.log10(hot.paths));
    const x = (/** @type {number} */ paths) =>
        frame.left + (Math.log10(paths) / decades) * (frame.width - frame.left - frame.right);
    const y = (/** @type {number} */ share) => frame.top + (1 - share) * (frame.height - frame.top - frame.bottom);
    const line = hot.curve.map(([paths, share]) => `${x(paths)},${y(share)}`).join(" ");
    const rows = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
        svg("line", { class: "grid", x1: frame.left, x2: frame.width - frame.right, y1: y(share), y2: y(share) }),
        svg("text", { x: frame.left - 8, y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`),
    ]);
    const columns = Array.from({ length: Math.floor(decades) + 1 }, (_, power) =>
        svg("text", { x: x(10 ** power), y: y(0) + 18, "text-anchor": "middle" }, grouped(10 ** power)),
    );
    const marks = hot.marks
        .filter((mark, at) => mark.paths > 0 && mark.paths !== hot.marks[at + 1]?.paths)
        .flatMap((mark) => {
            const share = hot.curve.find(([paths]) => paths >= mark.paths)?.[1] ?? 1;
            const isLate = x(mark.paths) > frame.width - 150;
            return [
                svg("circle", { cx: x(mark.paths), cy: y(share), r: 4 }),
                svg(
                    "text",
                    {
                        class: "mark",
                        x: isLate ? frame.width - frame.right - 4 : x(mark.paths) + 8,
                        y: y(share) + 17,
                        "text-anchor": isLate && "end",
                    },
                    `${counted(mark.paths, "path")}: ${mark.percent}%`,
                ),
            ];
        });
    return svg(
        "svg",
        {
            class: "curve",
            viewBox: `0 0 ${frame.width} ${frame.height}`,
            role: "img",
            "aria-label": `The share of the ${hot.by} in the hottest paths`,
        },
        rows,
        columns,
        svg("text", { x: frame.width / 2, y: frame.height - 4, "text-anchor": "middle" }, "paths, hottest first"),
        svg("polygon", { points: `${x(1)},${y(0)} ${line} ${x(hot.paths)},${y(0)}` }),
        svg("polyline", { points: line }),
        marks,
    );
}
