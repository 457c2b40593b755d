// The tree of folders, and the view of a whole file.
import assert from "node:assert/strict";
import { RUN, WRITE, chosen, isInSight, open, reopen, test, texts, until, visit } from "./browsers.js";
import { CASES, PRICES, SIGNS } from "./programs.js";

const target = (page, line) => page.waitForSelector(`.listing .target[data-line="${line}"]`);

test("a file has its counts, its gaps marked at their conditions, and keys for them", async () => {
    const { page } = await open(SIGNS, RUN + WRITE);
    await page.locator(".tree").getByRole("link", { name: "main.c" }).click();
    await page.waitForSelector(".listing .line");
    assert.match(await page.title(), /^main\.c · prog/);
    assert.deepEqual((await texts(page, ".listing .times")).slice(0, 7), ["5", "5", "✗ 0", "5", "3", "2", ""]);
    assert.deepEqual(await texts(page, ".listing mark"), ["n < 0", "n > 9", "n < 5", "argc > 1"]);
    assert.equal((await texts(page, '.remark[data-line="9"]')).filter((text) => text.includes("MC/DC")).length, 2);
    for (const [key, line] of [
        ["n", 2],
        ["n", 3],
        ["n", 9],
        ["p", 3],
        ["j", 4],
    ]) {
        await page.keyboard.press(key);
        await target(page, line);
    }
    await reopen(page);
    await target(page, 4);
});

test("a line leads to its paths, and names its tests", async () => {
    const { page, ask } = await open(PRICES, CASES + WRITE, { hash: "#view=file&name=main.c" });
    await page.click('.line[data-line="6"] .number');
    await page.getByText("Line 6 ran 2×").waitFor();
    assert.deepEqual(await texts(page, ".tests li"), ["<b>3failed", "<b>2"]);
    assert.deepEqual(
        ask("tests --at main.c:6").tests.map(({ label }) => label),
        ["<b>2", "<b>3"],
    );
    assert.deepEqual(await texts(page, ".about-line li a"), ["#0", "#2"]);
    await page.locator(".about-line").getByRole("link", { name: "#2" }).click();
    await chosen(page, 2);
    assert.deepEqual(await texts(page, ".source .target .number"), ["6"]);
});

test("a condition is marked in the right place after tabs, accents and a byte-order mark", async () => {
    const source =
        '\ufeff#define BIG(n) ((n) > 9 && (n) < 99)\r\nint main(int argc, char **argv) {\r\n\treturn "é𝒳"[0] &&\targc > 5 ? 1 : BIG(argc);\r\n}\r\n';
    const { page } = await open(source, RUN + WRITE, { hash: "#view=file&name=main.c" });
    assert.deepEqual(await texts(page, ".listing mark"), ["argc > 5", "BIG"]);
});

test("the lines of a diff are marked, and only they count", async () => {
    const script = `${RUN} sed 's/return -1/return 9/' main.c | diff -u --label a/main.c --label b/main.c - main.c > d || true; ${WRITE} --diff d`;
    const { page } = await open(SIGNS, script, { hash: "#view=file&name=main.c" });
    await page.keyboard.press("c");
    await target(page, 3);
    assert.deepEqual(await texts(page, ".line:has(.changed) .gutter"), ["✗ 03+"]);
    assert.equal((await texts(page, ".listing .times")).join(""), "✗ 0");
});

test("a file whose source has changed keeps its counts", async () => {
    const { page } = await open(SIGNS, `${RUN} echo >> main.c; ${WRITE}`, { hash: "#view=file&name=main.c&line=5" });
    assert.match(await page.textContent(".note"), /The source is not shown: main.c has changed/);
    assert.equal(await page.textContent(".listing .target"), "35");
});

test("a file of 200,000 lines has only the rows that are in sight", async () => {
    const source = `${"/**/\n".repeat(200000)}int main(int argc, char **argv) {\n    return argc > 1 ? 1 : 0;\n}\n`;
    const { page } = await open(source, RUN + WRITE, { hash: "#view=file&name=main.c" });
    await page.keyboard.press("n");
    await target(page, 200002);
    assert.ok(await isInSight(page, ".listing .target"));
    await page.evaluate(() => (document.querySelector(".listing").scrollTop = 2e6));
    await page.waitForSelector('.line[data-line="100003"]');
    assert.ok(await isInSight(page, '.line[data-line="100003"]'));
    assert.ok((await page.locator(".line").count()) < 300);
});

const PROJECT = `mkdir -p lib/deep app
printf 'template <class T> T twice(T n) {\\n    if (n > 0 && n < 9)\\n        return n + n;\\n    return n;\\n}\\n' > lib/deep/twice.h
printf 'static int pick(int n) {\\n#ifdef FAST\\n    n++;\\n#endif\\n    return n > 1 ? n : 0;\\n}\\n' > lib/pick.h
printf '#include "pick.h"\\n#include "deep/twice.h"\\nint idle(int n) { return pick(n) + twice(1.0); }\\n' > lib/idle.cpp
printf '#include "../lib/pick.h"\\n#include "../lib/deep/twice.h"\\nint main() { return twice(0) + pick(0); }\\n' > app/main.cpp
footpath-c++ -DFAST -c lib/idle.cpp; footpath-c++ app/main.cpp idle.o -o prog; ./prog; ${WRITE}`;

test("folders have the totals of cover, and all can be opened and closed", async () => {
    const { page, ask } = await open("", PROJECT);
    await page.getByRole("button", { name: "Collapse all" }).click();
    assert.deepEqual((await texts(page, ".tree tbody th .name")).sort(), ["app/", "lib/"]);
    const folder = ask("cover").folders.find(({ folder }) => folder.endsWith("/lib"));
    const ratios = await page
        .locator(".tree tr", { hasText: "lib/" })
        .locator("td[title]")
        .evaluateAll((cells) => cells.map((cell) => cell.title));
    const kinds = ["definitions", "lines", "branches", "mcdc", "paths", "def_use"];
    assert.deepEqual(
        ratios,
        kinds.map((kind) => `${folder[kind].covered} of ${folder[kind].total}`),
    );
    await page.getByRole("button", { name: "Expand all" }).click();
    assert.equal(await page.locator(".tree .file").count(), 4);
    assert.equal(await page.locator(".tree .function").count(), 6);
});

test("a template and a function with variants count once, and are not never called if one form ran", async () => {
    const { page, ask } = await open("", PROJECT);
    await page.getByRole("button", { name: "Expand all" }).click();
    const { covered, total } = ask("cover").totals.definitions;
    assert.deepEqual([(await texts(page, ".cards .faint"))[0], covered, total], ["3 of 4", 3, 4]);
    assert.deepEqual((await texts(page, ".tree .definition .name")).sort(), [
        "pick(int) (2 variants)",
        "twice (2 instantiations)",
    ]);
    assert.deepEqual(await texts(page, ".tree th:has(.tag:text-is('never called')) a"), ["idle(int)"]);
    await page
        .locator(".tree th", { hasText: /pick.*another form/ })
        .getByRole("link")
        .click();
    await page.getByText("This form was not called").waitFor();
});

test("a link to what is not there says so, and offers the nearest", async () => {
    const { page } = await open(SIGNS, RUN + WRITE);
    const cases = [
        ["view=function&name=lib.c:sgin", "This page has no function lib.c:sgin.", "main.c:sign"],
        ["view=file&name=src/mian.c", "This page has no file src/mian.c.", "main.c"],
        ["view=file&name=main.c&line=99", "This page has no line 99 of main.c.", "line 17"],
        ["view=function&name=main.c:sign&path=7", "This page does not list path #7.", "#2"],
        ["view=function&name=main.c:sign&line=12", "This function has no line 12.", "line 7"],
        ["view=function", "This address names no function.", "Go to the overview"],
        ["view=nothing", "This page has no view nothing.", "Overview"],
    ];
    for (const [hash, message, offer] of cases) {
        await visit(page, hash);
        assert.ok((await page.textContent("main")).includes(message), hash);
        assert.equal((await texts(page, ".offers a, .note a, .chosen a, main > p a"))[0], offer);
        await until(page, () => !document.body.innerText.includes("undefined"));
    }
});
