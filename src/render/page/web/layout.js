// Lays a graph out in layers. Boxes come in an order in which only a loop's arrows lead back.

/** @typedef {{width: number, height: number}} Size */
/** @typedef {Size & {x: number, y: number, top: number, layer: number, above: Spot[], below: Spot[]}} Spot x is its centre, y its top, and `top` that of its layer. */

const gap = { beside: 14, between: 46, lane: 7 };

// Boxes are drawn towards the middle, or a chain of branches would drift out of sight.
const pull = 0.5;

/** @param {Size} size @param {number} layer @returns {Spot} */
function newSpot(size, layer) {
    return { ...size, x: 0, y: 0, top: 0, layer, above: [], below: [] };
}

/** @param {Spot[]} spots @param {number} otherwise */
function meanX(spots, otherwise) {
    return spots.length ? spots.reduce((sum, spot) => sum + spot.x, 0) / spots.length : otherwise;
}

/**
 * Puts each spot as near to where it wants to be as its neighbours allow: runs that collide move as one.
 * @param {Spot[]} layer @param {(spot: Spot) => number} wish
 */
function settle(layer, wish) {
    const wishes = layer.map((spot) => ({ spot, x: wish(spot) })).sort((left, right) => left.x - right.x);
    /** @type {{sum: number, count: number}[]} */
    const runs = [];
    let edge = 0;
    wishes.forEach(({ spot, x }, at) => {
        layer[at] = spot;
        spot.x = edge + spot.width / 2;
        edge += spot.width + gap.beside;
        const run = { sum: x - spot.x, count: 1 };
        for (let last = runs.at(-1); last && last.sum / last.count > run.sum / run.count; last = runs.at(-1)) {
            run.sum += last.sum;
            run.count += last.count;
            runs.pop();
        }
        runs.push(run);
    });
    let at = 0;
    for (const run of runs) {
        for (const end = at + run.count; at < end; at++) layer[at].x += run.sum / run.count;
    }
}

/** Returns the spots that a link passes, with one for each layer that it crosses. @param {Spot} from @param {Spot} to @param {Spot[][]} layers */
function thread(from, to, layers) {
    const route = [from];
    for (let layer = from.layer + 1; layer < to.layer; layer++) {
        route.push(newSpot({ width: 0, height: 0 }, layer));
        layers[layer].push(route[route.length - 1]);
    }
    route.push(to);
    route.slice(1).forEach((spot, at) => {
        spot.above.push(route[at]);
        route[at].below.push(spot);
    });
    return route;
}

/** Where a spot would be if its parents' children stood side by side, in the order of their outcomes. @param {Spot} spot */
function belowParents(spot) {
    const wishes = spot.above.map((parent) => parent.x + (parent.below.indexOf(spot) - (parent.below.length - 1) / 2));
    return wishes.length ? wishes.reduce((sum, x) => sum + x) / wishes.length : spot.x;
}

/** @param {Spot[][]} layers */
function arrange(layers) {
    for (let sweep = 0; sweep < 4; sweep++) {
        for (const layer of layers) settle(layer, (spot) => (spot.width ? pull : 1) * belowParents(spot));
        for (const layer of [...layers].reverse())
            settle(layer, (spot) => meanX([...spot.below, ...spot.above], spot.x));
    }
    let top = 0;
    for (const layer of layers) {
        const height = Math.max(0, ...layer.map((spot) => spot.height));
        for (const spot of layer) {
            spot.height ||= height;
            Object.assign(spot, { top, y: top + height - spot.height });
        }
        top += height + gap.between;
    }
    return top - gap.between / 2;
}

/**
 * Returns a spot for each box, and for each link the spots that it passes. A link that leads back has a lane instead,
 * to the right of all that its loop spans.
 * @param {Size[]} sizes @param {{from: number, to: number}[]} links In the order of `from`.
 */
export function layOut(sizes, links) {
    const spots = sizes.map((size) => newSpot(size, 0));
    for (const { from, to } of links) {
        if (to > from) spots[to].layer = Math.max(spots[to].layer, spots[from].layer + 1);
    }
    /** @type {Spot[][]} */
    const layers = Array.from({ length: Math.max(...spots.map((spot) => spot.layer)) + 1 }, () => []);
    for (const spot of spots) layers[spot.layer].push(spot);
    const routes = links.map(({ from, to }) =>
        to > from ? thread(spots[from], spots[to], layers) : [spots[from], spots[to]],
    );
    const height = arrange(layers);

    const rights = layers.map((layer) =>
        layer.reduce((most, spot) => Math.max(most, spot.x + spot.width / 2), -Infinity),
    );
    const lanes = links.map(({ from, to }) => {
        if (to > from) return null;
        const [first, last] = [spots[to].layer, spots[from].layer].sort((left, right) => left - right);
        const lane = Math.max(...rights.slice(first, last + 1)) + 2 * gap.lane;
        rights.fill(lane - gap.lane, first, last + 1);
        return lane;
    });
    const left = Math.min(...layers.map((layer) => layer[0].x - layer[0].width / 2));
    return { spots, routes, lanes, left, width: Math.max(...rights) - left, height };
}
