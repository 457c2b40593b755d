// Usage: node open_page.js PAGE [FILE]. Prints the seconds until the page shows something.
// For footpath's page, FILE names a source file. Then follow the seconds until that is shown, and the
// milliseconds of the slowest of 300 frames in which it scrolls, fast and by leaps.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [file, name] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
page.setDefaultTimeout(300000);
const start = performance.now();
await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
await page.waitForSelector(name ? ".tree tbody tr" : "table tr td");
const figures = [(performance.now() - start) / 1000];

/** @returns {Promise<number>} */
async function slowestFrame() {
    const pane = /** @type {Element} */ (document.querySelector(".listing"));
    let slowest = 0;
    for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < 300; frame++) {
        pane.scrollTop += frame % 30 ? 120 : pane.scrollHeight / 11;
        const now = await new Promise(requestAnimationFrame);
        [slowest, last] = [Math.max(slowest, now - last), now];
    }
    return slowest;
}

if (name) {
    await page.fill("#search", name);
    const asked = performance.now();
    await page.keyboard.press("Enter");
    await page.waitForSelector(".listing .line");
    figures.push((performance.now() - asked) / 1000, await page.evaluate(slowestFrame));
}
console.log(...figures);
await browser.close();
