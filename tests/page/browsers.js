// Opens pages in Chromium and Firefox. footpath and footpath-cc must be on the PATH.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test as nodeTest } from "node:test";
import { pathToFileURL } from "node:url";
import playwright from "playwright-core";

const root = mkdtempSync(join(tmpdir(), "footpath page é "));
const faults = [];

// Firefox takes its colour scheme from a preference, so each scheme has a browser.
const launchers = {
    chromium: () => playwright.chromium.launch({ executablePath: "/usr/bin/chromium" }),
    firefox: (scheme) =>
        playwright._bidiFirefox.launch({
            executablePath: "/usr/bin/firefox-esr",
            firefoxUserPrefs: { "layout.css.prefers-color-scheme.content-override": Number(scheme === "light") },
        }),
};
const browsers = new Map();

after(async () => {
    for (const browser of browsers.values()) await browser.close();
    rmSync(root, { recursive: true });
    assert.deepEqual(faults, []);
});

const screens = {
    wide: { viewport: { width: 1280, height: 720 }, isWide: true },
    narrow: { viewport: { width: 390, height: 760 }, isWide: false },
};

/** The browser that a test runs in. */
export let setting;
let pages = [];

function testIn(combinations, name, body) {
    for (const engine of process.env.PAGE_BROWSERS?.split(" ") ?? Object.keys(launchers)) {
        for (const [screen, colorScheme] of combinations) {
            nodeTest(`${name} (${engine}, ${screen}, ${colorScheme})`, async () => {
                setting = { engine, colorScheme, ...screens[screen] };
                try {
                    await body();
                } finally {
                    for (const page of pages) await page.context().close();
                    pages = [];
                }
            });
        }
    }
}

export const test = (name, body) =>
    testIn(
        [
            ["wide", "light"],
            ["narrow", "dark"],
        ],
        name,
        body,
    );

/** For what colours can change. */
export const testInEachScheme = (name, body) =>
    testIn(
        Object.keys(screens).flatMap((screen) => [
            [screen, "light"],
            [screen, "dark"],
        ]),
        name,
        body,
    );

const built = new Map();

/** Runs a shell script beside main.c, once. */
function build(source, script) {
    const key = `${source}\0${script}`;
    if (!built.has(key)) {
        const cwd = mkdtempSync(join(root, "case"));
        writeFileSync(join(cwd, "main.c"), source);
        const run = (command) => {
            const done = spawnSync("sh", ["-ec", command], {
                cwd,
                env: { ...process.env, FOOTPATH_DATA: "" },
                encoding: "utf8",
                maxBuffer: 1 << 28,
            });
            assert.equal(done.status, 0, done.stderr);
            return done;
        };
        const ask = (command) => JSON.parse(run(`footpath ${command} --json`).stdout);
        built.set(key, { file: join(cwd, "page.html"), stderr: run(script).stderr, ask });
    }
    return built.get(key);
}

/** The script must leave page.html beside main.c. */
export async function open(source, script, { hash = "" } = {}) {
    const { file, stderr, ask } = build(source, script);
    const { engine, colorScheme, viewport } = setting;
    const key = engine === "firefox" ? engine + colorScheme : engine;
    if (!browsers.has(key)) browsers.set(key, await launchers[engine](colorScheme));
    const page = await browsers.get(key).newPage({ viewport, colorScheme });
    pages.push(page);
    page.setDefaultTimeout(20000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on(
        "request",
        (request) => /^(file|data|about):/.test(request.url()) || faults.push(`it asked for ${request.url()}`),
    );
    await page.goto(pathToFileURL(file).href + hash);
    await page.waitForSelector("main > *");
    return { page, stderr, ask, text: readFileSync(file, "utf8") };
}

export const RUN = "footpath-cc -w main.c -o prog; ./prog;";
export const WRITE = "footpath html -o page.html";

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const litLines = async (page) => (await texts(page, ".source .lit .number")).map(Number);
export const chosen = (page, id) => page.waitForSelector(`.paths a[data-path="${id}"][aria-current=true]`);

/** Returns when the page has drawn the view. */
export async function visit(page, hash) {
    await page.evaluate((address) => {
        document.title = "";
        location.hash = address;
    }, hash);
    await until(page, () => document.title);
}

/** The page's security policy forbids what Playwright's own waitForFunction does. */
export async function until(page, condition, argument) {
    for (const end = Date.now() + 20000; !(await page.evaluate(condition, argument)); await page.waitForTimeout(20))
        assert.ok(Date.now() < end, `never ${condition}`);
}

/** Loads the page's address afresh. A reload would race with the browser, which learns of a new address after the page. */
export async function reopen(page) {
    const address = await page.evaluate(() => location.href);
    await page.goto("about:blank");
    await page.goto(address);
    await page.waitForSelector("main > *");
}

export function isInSight(page, selector) {
    return page
        .locator(selector)
        .first()
        .evaluate((element) => {
            const { left, top, height } = element.getBoundingClientRect();
            const found = document.elementFromPoint(Math.max(0, left) + 2, top + height / 2);
            return element.contains(found);
        });
}
