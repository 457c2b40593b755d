// A little of everything, in ES5 for MuJS: calls, objects, arrays, strings and regular expressions.
/* global scriptArgs */
var scale = Number(scriptArgs[0]);

function fibonacci(n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function Tree(depth) {
    this.left = depth ? new Tree(depth - 1) : null;
    this.right = depth ? new Tree(depth - 1) : null;
}

Tree.prototype.size = function () {
    return this.left ? 1 + this.left.size() + this.right.size() : 1;
};

function sorted(count) {
    var numbers = [];
    for (var i = 0, state = 1; i < count; i++) {
        state = (state * 75 + 74) % 65537;
        numbers.push(state);
    }
    return numbers.sort(function (left, right) {
        return left - right;
    });
}

function tally(numbers) {
    var counts = {};
    numbers
        .join(" word")
        .replace(/(\d)\d+/g, "$1")
        .split(" ")
        .forEach(function (word) {
            counts[word] = (counts[word] || 0) + 1;
        });
    return JSON.parse(JSON.stringify(counts)).word1;
}

var total = 0;
for (var round = 0; round < scale; round++) {
    total += fibonacci(21) + new Tree(12).size() + tally(sorted(1500));
}
print(total);
