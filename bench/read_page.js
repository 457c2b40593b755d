// Usage: node read_page.js PAGE. Prints as JSON the figures that the page shows for each file, line and function.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

async function readFigures() {
    const all = (/** @type {string} */ selector, /** @type {ParentNode} */ root = document) => [
        ...root.querySelectorAll(selector),
    ];
    const ratios = (/** @type {Element} */ row) => all("td[title]", row).map((cell) => cell.getAttribute("title"));
    /** @type {HTMLElement} */ (all(".controls button")[0]).click();
    for (let more; (more = all(".rest button")[0]) instanceof HTMLElement;) more.click();
    const linked = (/** @type {string} */ kind) =>
        all(`.tree .${kind}`).map((row) => {
            const hash = all("a", row)[0].getAttribute("href") ?? "";
            return {
                hash,
                name: new URLSearchParams(hash.slice(1)).get("name"),
                ratios: ratios(row),
                calls: all("td", row)[1].textContent,
            };
        });
    const [files, functions] = [linked("file"), linked("function")];
    const totals = all(".cards .faint").map((card) => card.textContent?.replace(/.*in all, /, ""));
    const listings = [];
    for (const { hash } of files) {
        document.title = "";
        location.hash = hash;
        while (!document.title) await new Promise((resolve) => setTimeout(resolve, 5));
        const counts = all(".listing .line").map((line) => all(".times", line)[0].textContent?.replace(/\D/g, ""));
        listings.push({ counts, remarks: all(".remark").map((remark) => Number(remark.getAttribute("data-line"))) });
    }
    return { totals, files, functions, listings };
}

const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
const page = await browser.newPage();
await page.goto(pathToFileURL(process.argv[2]).href);
await page.waitForSelector(".tree");
console.log(JSON.stringify(await page.evaluate(readFigures)));
await browser.close();
