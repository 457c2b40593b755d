// Usage: node open_page.js PAGE FUNCTION. Prints the seconds until a search works, and then until the function is shown.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [file, name] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const start = performance.now();
await page.goto(pathToFileURL(file).href);
await page.fill("#search", name);
const link = page.locator(".tree").getByRole("link", { name, exact: true });
await link.waitFor();
const usable = performance.now();
await link.click();
await page.waitForSelector(".graph .box.lit");
console.log((usable - start) / 1000, (performance.now() - usable) / 1000);
await browser.close();
