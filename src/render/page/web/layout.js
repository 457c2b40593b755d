// Lays a graph out in layers. Boxes come in an order in which only a loop's arrows lead back.

/** @typedef {{width: number, height: number, room?: number}} Size `room` is its width with the labels below it. */
/** @typedef {Size & {x: number, y: number, top: number, layer: number, isBox: boolean, above: LayoutNode[], below: LayoutNode[]}} LayoutNode x is its centre, y its top, and `top` that of its layer. */

const gap = { beside: 14, between: 46, lane: 7 };

// Boxes are drawn towards the middle, or a chain of branches would drift out of sight.
const pull = 0.5;

/** @param {Size} size @param {number} layer @param {boolean} isBox @returns {LayoutNode} */
function newLayoutNode(size, layer, isBox) {
    return { ...size, x: 0, y: 0, top: 0, layer, isBox, above: [], below: [] };
}

/** @param {LayoutNode[]} nodes @param {number} otherwise */
function meanX(nodes, otherwise) {
    return nodes.length ? nodes.reduce((sum, node) => sum + node.x, 0) / nodes.length : otherwise;
}

/**
 * Puts each node as near to where it wants to be as its neighbours allow: runs that collide move as one.
 * @param {LayoutNode[]} layer @param {(node: LayoutNode) => number} wish
 */
function settle(layer, wish) {
    const wishes = layer.map((node) => ({ node, x: wish(node) })).sort((left, right) => left.x - right.x);
    /** @type {{sum: number, count: number}[]} */
    const runs = [];
    let edge = 0;
    wishes.forEach(({ node, x }, at) => {
        layer[at] = node;
        const room = Math.max(node.width, node.room ?? 0);
        node.x = edge + room / 2;
        edge += room + gap.beside;
        const run = { sum: x - node.x, count: 1 };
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

/**
 * Returns the nodes that a link passes, with one for each layer that it crosses. The first of those has room for its label.
 * @param {LayoutNode} from @param {LayoutNode} to @param {number} labelWidth @param {LayoutNode[][]} layers
 */
function thread(from, to, labelWidth, layers) {
    const route = [from];
    for (let layer = from.layer + 1; layer < to.layer; layer++) {
        route.push(newLayoutNode({ width: route.length > 1 ? 0 : labelWidth, height: 0 }, layer, false));
        layers[layer].push(route[route.length - 1]);
    }
    route.push(to);
    route.slice(1).forEach((node, at) => {
        node.above.push(route[at]);
        route[at].below.push(node);
    });
    return route;
}

/** Where a node would be if its parents' children stood side by side, in the order of their outcomes. @param {LayoutNode} node */
function belowParents(node) {
    const wishes = node.above.map((parent) => parent.x + (parent.below.indexOf(node) - (parent.below.length - 1) / 2));
    return wishes.length ? wishes.reduce((sum, x) => sum + x) / wishes.length : node.x;
}

/** @param {LayoutNode[][]} layers */
function arrange(layers) {
    for (let sweep = 0; sweep < 4; sweep++) {
        for (const layer of layers) settle(layer, (node) => (node.isBox ? pull : 1) * belowParents(node));
        for (const layer of [...layers].reverse())
            settle(layer, (node) => meanX([...node.below, ...node.above], node.x));
    }
    let top = 0;
    for (const layer of layers) {
        const height = Math.max(0, ...layer.map((node) => node.height));
        for (const node of layer) {
            node.height ||= height;
            Object.assign(node, { top, y: top + height - node.height });
        }
        top += height + (height ? gap.between : gap.between / 2);
    }
    return top - gap.between / 2;
}

/**
 * Returns a node for each box, and for each link the nodes that it passes. A link that leads back has a lane instead,
 * to the right of all that its loop spans.
 * @param {Size[]} sizes @param {{from: number, to: number, labelWidth: number}[]} links In the order of `from`.
 */
export function layOut(sizes, links) {
    const nodes = sizes.map((size) => newLayoutNode(size, 0, true));
    for (const { from, to, labelWidth } of links) {
        if (to > from) nodes[to].layer = Math.max(nodes[to].layer, nodes[from].layer + (labelWidth ? 2 : 1));
    }
    /** @type {LayoutNode[][]} */
    const layers = Array.from({ length: Math.max(...nodes.map((node) => node.layer)) + 1 }, () => []);
    for (const node of nodes) layers[node.layer].push(node);
    const routes = links.map(({ from, to, labelWidth }) =>
        to > from ? thread(nodes[from], nodes[to], labelWidth, layers) : [nodes[from], nodes[to]],
    );
    const height = arrange(layers);

    const rights = layers.map((layer) =>
        layer.reduce((most, node) => Math.max(most, node.x + Math.max(node.width, node.room ?? 0) / 2), -Infinity),
    );
    const lanes = links.map(({ from, to }) => {
        if (to > from) return null;
        const [first, last] = [nodes[to].layer, nodes[from].layer].sort((left, right) => left - right);
        const lane = Math.max(...rights.slice(first, last + 1)) + 2 * gap.lane;
        rights.fill(lane - gap.lane, first, last + 1);
        return lane;
    });
    const left = Math.min(...layers.map((layer) => layer[0].x - layer[0].width / 2));
    return { nodes, routes, lanes, left, width: Math.max(...rights) - left, height };
}
