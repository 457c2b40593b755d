// Small windows, the keyboard, and readers who cannot see the page.
import assert from "node:assert/strict";
import axe from "axe-core";
import {
    RUN,
    WRITE,
    chosen,
    isInSight,
    open,
    reopen,
    setting,
    test,
    testInEachScheme,
    texts,
    until,
    visit,
} from "./browsers.js";
import { MANY, PRICES, SIGNS } from "./programs.js";

const EVERYTHING = `footpath-cc main.c -o prog; for n in 0 1 2 3; do footpath run --label "n$n" -- ./prog $n || true; done
footpath run --waits -- ./prog 0 0; footpath run ./prog || true; ${WRITE} --label n0 --label n2`;
const SLEEPY = PRICES.replace(
    "    return price",
    "    int usleep(unsigned);\n    usleep(argc > 2 ? 300000 : 0);\n    return price",
);
const MEMORY = `footpath-cc --footpath-mode=memory main.c -o prog; ./prog 0; ${WRITE}`;

async function assertAccessible(page, hash) {
    await visit(page, hash);
    const { violations } = await page.evaluate(() => window.axe.run());
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
        serious.map(({ id, nodes }) => `${hash}: ${id} ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
    );
    const spills = () =>
        [document.documentElement, document.querySelector("main"), ...document.querySelectorAll(".flush")].some(
            (box) => box.scrollWidth > box.clientWidth,
        );
    assert.ok(!(await page.evaluate(spills)), `${hash} is wider than the window`);
    return page.title();
}

testInEachScheme("every view has a title, fits the window, and has no serious finding from axe", async () => {
    const { page } = await open(SLEEPY, EVERYTHING, { hash: "#view=x" });
    await page.evaluate(axe.source);
    const views = [
        "view=overview",
        "search=pri",
        "view=file&name=main.c&line=12",
        "view=function&name=main.c:price",
        "view=function&name=main.c:price&side=first",
        "view=flames",
        "view=differences",
        "view=suspects",
        "view=backtraces",
        "view=file&name=x",
    ];
    const titles = new Set();
    for (const hash of views) titles.add(await assertAccessible(page, hash));
    assert.equal(titles.size, views.length - 1);
    const other = (await open(PRICES, MEMORY)).page;
    await other.evaluate(axe.source);
    await assertAccessible(other, await other.getByRole("link", { name: "Parallel calls" }).getAttribute("href"));
});

testInEachScheme("the theme follows the system until it is switched, and is then remembered", async () => {
    const { page } = await open(SIGNS, RUN + WRITE);
    const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
    assert.equal(await isDark(), setting.colorScheme === "dark");
    await page.keyboard.press("t");
    await reopen(page);
    assert.equal(await isDark(), setting.colorScheme !== "dark");
});

test("the overview's names have room to be read", async () => {
    const { page } = await open(MANY, RUN + WRITE);
    const name = await page.locator(".tree tbody a", { hasText: "sign_7" }).first().boundingBox();
    assert.ok(name.height < 24 && name.x + name.width < setting.viewport.width);
});

test("a search's results are in sight, and Enter opens the exact name", async () => {
    const { page } = await open(MANY, RUN + WRITE, { hash: "#view=file&name=main.c" });
    await page.keyboard.type("/sign");
    await page.getByText("301 results").waitFor();
    assert.ok(await isInSight(page, ".tree tbody a"));
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "sign_7");
    await page.keyboard.type("/sign");
    await page.keyboard.press("Enter");
    await until(page, () => document.title.startsWith("sign ·"));
    await page.keyboard.type("/main.c:800");
    await page.keyboard.press("Enter");
    await page.waitForSelector('.listing .target[data-line="800"]');
});

const LONG = `int main(int argc, char **argv) {\n${"    if (argc == 7) argc++;\n".repeat(100)}}\n`;

test("the source scrolls without a click, and is a few presses of Tab from the top", async () => {
    for (const hash of ["#view=file&name=main.c", "#view=function&name=main.c:main"]) {
        const { page } = await open(LONG, RUN + WRITE, { hash });
        await page.keyboard.press("PageDown");
        await until(page, () => document.querySelector("[aria-label=Source]").scrollTop > 100);
        await page.focus(".skip");
        let presses = 0;
        for (; presses < 20 && (await page.evaluate(() => document.activeElement.ariaLabel !== "Source")); presses++)
            await page.keyboard.press("Tab");
        assert.ok(presses < 17, `${presses} presses`);
        await page.focus(".skip");
        await page.keyboard.press("Enter");
        assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "Source");
    }
});

test("Back returns to where the reader had scrolled", async () => {
    const { page } = await open(MANY, RUN + WRITE);
    const scroll = (selector, top) =>
        page.evaluate(([pane, to]) => document.querySelector(pane).scrollTo(0, to), [selector, top]);
    const isAt = ([pane, top]) => Math.abs(document.querySelector(pane)?.scrollTop - top) < 2;
    await scroll("main", 1500);
    await visit(page, "view=file&name=main.c&line=5");
    await scroll(".listing", 9000);
    await visit(page, "view=function&name=main.c:sign");
    await page.evaluate(() => history.back());
    await until(page, isAt, [".listing", 9000]);
    await page.evaluate(() => history.back());
    await until(page, isAt, ["main", 1500]);
});

test("a decision's text is whole, and inside its box", async () => {
    const source = `#define IN_RANGE(value, low, high) ((value) >= (low) && (value) <= (high))
enum { THE_FIRST_PORT_THAT_IS_REGISTERED = 1024, WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW = 49151 };
int main(int 請求された港の番号, char **argv) {
    return IN_RANGE(請求された港の番号, THE_FIRST_PORT_THAT_IS_REGISTERED, WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW);
}
`;
    const { page } = await open(source, RUN + WRITE, { hash: "#view=function&name=main.c:main" });
    const shown = (await texts(page, ".box text")).join("").replaceAll(" ", "");
    assert.ok(shown.includes(`IN_RANGE:請求された港の番号<=${"W".repeat(49)}?`), shown);
    const spills = (lines) =>
        lines
            .filter(
                (line) =>
                    line.getBoundingClientRect().right >
                    line.parentNode.querySelector("rect").getBoundingClientRect().right,
            )
            .map((line) => line.textContent);
    assert.deepEqual(await page.locator(".box text").evaluateAll(spills), []);
});

test("a figure explains itself where it stands", async () => {
    const { page } = await open(LONG, RUN + WRITE, { hash: "#view=function&name=main.c:main" });
    for (const [name, words] of [
        ["cost", /instructions/],
        ["work", /not time/],
        ["path score", /share of/],
        ["basis", /21 paths/],
        ["def-use", /sets a local/],
    ]) {
        await page.getByRole("button", { name, exact: true }).click();
        assert.match(await page.textContent("#explanation"), words);
        assert.ok(await isInSight(page, "#explanation"));
        await page.keyboard.press("Escape");
    }
});

test("panes are resized by the mouse or the keys, and stay so; a narrow window stacks them", async () => {
    const { page } = await open(SIGNS, RUN + WRITE, { hash: "#view=function&name=main.c:sign" });
    const width = async (selector) => Math.round((await page.locator(selector).boundingBox()).width);
    if (!setting.isWide) return assert.ok((await width(".graph")) > 370 && (await width(".paths")) > 370);
    const [paths, handle] = [await width(".paths"), await page.locator(".of-graph").boundingBox()];
    await page.mouse.move(handle.x + 2, handle.y + 50);
    await page.mouse.down();
    await page.mouse.move(640, 300, { steps: 3 });
    await page.mouse.up();
    await page.locator(".of-paths").press("ArrowLeft");
    await reopen(page);
    await chosen(page, 1);
    assert.equal(await width(".graph"), 640);
    assert.ok((await width(".paths")) < paths);
});
