// What each view shows.
import assert from "node:assert/strict";
import { RUN, WRITE, chosen, litLines, open, reopen, test, texts, visit } from "./browsers.js";
import { CASES, PRICES, SIGNS } from "./programs.js";

test("choosing a path lights its lines and its boxes, and the address shares it", async () => {
    const { page } = await open(SIGNS, RUN + WRITE);
    await page.locator(".tree").getByRole("link", { name: "sign" }).click();
    await chosen(page, 1);
    assert.deepEqual(await litLines(page), [1, 2, 4, 5]);
    await page.click('.paths a[data-path="2"]');
    await chosen(page, 2);
    assert.deepEqual(await litLines(page), [1, 2, 4, 6]);
    assert.deepEqual(await texts(page, ".source .choice"), ["n < 0 → false", "n > 0 → false"]);
    assert.deepEqual(await texts(page, ".arrow.lit text"), ["false 5×", "false 2×", ""]);
    assert.ok((await texts(page, ".box.lit text")).includes("6  return 0;"));
    assert.deepEqual(await texts(page, ".source .unrun .times"), ["✗ 0"]);
    assert.equal(await page.evaluate(() => location.hash), "#view=function&name=main.c:sign&path=2");
    await page.evaluate(() => history.back());
    await chosen(page, 1);
    await page.evaluate(() => history.forward());
    await chosen(page, 2);
    await reopen(page);
    await chosen(page, 2);
});

test("the overview has each kind of coverage, the curve, and a tree to sort and search", async () => {
    const { page } = await open(SIGNS, RUN + WRITE);
    assert.deepEqual((await texts(page, ".cards .faint")).slice(0, 3), ["3 of 3", "12 of 14", "9 of 14"]);
    assert.ok((await page.getAttribute(".curve polyline", "points")).split(" ").length > 3);
    await page.getByRole("button", { name: "name", exact: true }).click();
    assert.deepEqual(await texts(page, ".tree .function a"), ["main", "odd", "sign"]);
    await page.getByRole("button", { name: "calls", exact: true }).click();
    assert.equal((await texts(page, ".tree .function a"))[0], "sign");
    await page.fill("#search", "OD");
    await page.getByText("1 result").waitFor();
    assert.deepEqual(await texts(page, ".tree a"), ["odd"]);
    await reopen(page);
    assert.deepEqual(await texts(page, ".tree a"), ["odd"]);
});

test("the keyboard is enough", async () => {
    const { page } = await open(SIGNS, RUN + WRITE);
    await page.keyboard.type("/sign");
    await page.keyboard.press("Enter");
    await chosen(page, 1);
    await page.keyboard.press("j");
    await chosen(page, 2);
    await page.keyboard.press("k");
    await chosen(page, 1);
    await page.keyboard.press("o");
    await page.waitForSelector(".tree");
});

test("a missing path shows how it differs, and the solver's input or conflict", async () => {
    const { page } = await open(SIGNS, `${RUN} footpath solve prog; ${WRITE}`, {
        hash: "#view=function&name=main.c:sign&path=0",
    });
    assert.match(
        await page.textContent(".chosen"),
        /has not run. It is like #\d, but with:2n < 0 trueFeasible with n = -\d+/,
    );
    assert.deepEqual(await texts(page, ".source .marked"), ["n < 0 → true (differs)"]);
    await visit(page, "view=function&name=main.c:odd");
    await page.getByText("∅ impossible").click();
    await page.getByText("These cannot all hold").waitFor();
    assert.deepEqual(await texts(page, ".source .marked"), ["n > 9 → true (conflicts)", "n < 5 → true (conflicts)"]);
});

test("a run that died has a backtrace that leads to the line", async () => {
    const { page } = await open(SIGNS, `footpath-cc main.c -o prog; footpath run ./prog x || true; ${WRITE}`);
    assert.match(await page.textContent(".alarm"), /prog died of SIGSEGV/);
    await page.getByText("See how it got there").click();
    await page.locator(".frames").getByRole("link", { name: "main" }).click();
    assert.equal(await page.textContent(".source .target .number"), "16");
    assert.match(await page.textContent(".chosen"), /unfinished/);
});

test("the user's text stays text", async () => {
    const markup = "</script><img src=x onerror=alert(1)><!--'";
    const source = Buffer.from(
        `int main(int argc, char **argv) { // \xe9 ${markup}\n    return argc == sizeof "${markup}" ? 0 : *argv[argc];\n}\n`,
        "latin1",
    );
    const script = `x=${JSON.stringify(markup)}; mkdir -p "./$x"; mv main.c "./$x/a&b #1.c"; footpath-cc -w "./$x/a&b #1.c" -o prog
        footpath run --label "$x$(printf '\\377')" ./prog "$x" || true; ${WRITE} --title "$x"`;
    const { page, text } = await open(source, script);
    assert.ok(!text.includes("<img") && (await page.title()).startsWith(markup));
    await page.getByText("Backtraces").click();
    await page.getByText(`in the run ${markup}�`).waitFor();
    await page.locator(".frames a").click();
    assert.ok((await page.textContent(".source .text")).endsWith(`// � ${markup}`));
    assert.equal(await page.locator("img").count(), 0);
});

test("without its source a function keeps its counts and its graph, and says why", async () => {
    const { page, stderr } = await open(SIGNS, `${RUN} rm main.c; ${WRITE}`, {
        hash: "#view=function&name=main.c:sign",
    });
    assert.match(stderr, /no source for 1 file/);
    assert.equal(await page.textContent(".note"), "The source is not shown: main.c cannot be read.");
    assert.deepEqual(await litLines(page), [1, 2, 4, 5]);
    assert.ok(await page.locator(".box.lit").count());
});

test("a large function is folded, and drawn, around the chosen path", async () => {
    const cases = Array.from({ length: 300 }, (_, n) => `    case ${n}:\n        return ${n % 200};\n`).join("");
    const source = `int main(int argc, char **argv) {\n    switch (199 + argc) {\n${cases}    }\n}\n`;
    const { page } = await open(source, RUN + WRITE, { hash: "#view=function&name=main.c:main" });
    assert.deepEqual(await litLines(page), [1, 2, 403, 404]);
    assert.ok((await page.locator(".box").count()) < 10);
    await page.getByRole("button", { name: /⋯ 394 lines/ }).click();
    assert.equal(await page.textContent('[data-line="200"] .text'), "        return 98;");
});

test("no label of a graph is printed over another", async () => {
    const source = `enum { A_LONG_NAME_OF_ONE_CASE, A_LONG_NAME_OF_ANOTHER, A_THIRD_NAME_OF_A_CASE };
int main(int n, char **argv) {
    for (int i = 0; i < 3000000; i++)
        switch (i % 4) {
        case A_LONG_NAME_OF_ONE_CASE: if (n) break; return 1;
        case A_LONG_NAME_OF_ANOTHER: if (i) break; return 2;
        case A_THIRD_NAME_OF_A_CASE: if (n) break;
        }
}\n`;
    const { page } = await open(source, RUN + WRITE, { hash: "#view=function&name=main.c:main" });
    const labels = await page.$$eval(".arrow text", (all) =>
        all.filter((label) => label.textContent).map((label) => label.getBoundingClientRect().toJSON()),
    );
    assert.equal(labels.length, 12);
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(!labels.some((a) => labels.some((b) => overlap(a, b))));
});

test("an edge profile gives lines, and says that it holds no paths", async () => {
    const { page } = await open(SIGNS, RUN.replace("-w", "--footpath-mode=edges") + WRITE);
    assert.match(await page.textContent(".note"), /holds no paths/);
    await page.locator(".tree").getByRole("link", { name: "sign" }).click();
    assert.equal(await page.textContent('[data-line="5"] .times'), "3");
});

test("a suspect leads to its path", async () => {
    const { page } = await open(PRICES, CASES + WRITE);
    await page.getByRole("link", { name: "Suspects" }).click();
    const first = page.locator(".suspects tbody tr").first();
    assert.match(await first.textContent(), /^1\.0001 of 10 of 3price.*member.*true.*large.*true/s);
    await first.getByRole("link").click();
    await chosen(page, 0);
    assert.deepEqual(await litLines(page), [1, 2, 3, 4, 5, 6, 7]);
    assert.deepEqual(await texts(page, ".source .target .number"), ["3", "5"]);
    assert.match(await page.textContent('.paths a[data-path="1"]'), /as #0, but large → false$/);
});

test("a finding names its cause and each side, and leads to its path", async () => {
    const script = `${CASES + WRITE} --label '<b>0' --label '<b>2'`;
    const { page } = await open(PRICES, script, { hash: "#view=differences" });
    assert.deepEqual(await texts(page, ".findings h3"), ["price main.c:5 at large"]);
    assert.deepEqual((await texts(page, ".findings .tag")).sort(), ["+ only in <b>2", "− only in <b>0"]);
    await page.locator(".findings p", { hasText: "only in <b>2" }).getByRole("link").click();
    await chosen(page, 2);
    assert.deepEqual(await litLines(page), [1, 2, 3, 5, 6, 7]);
    assert.match(await page.textContent(".chosen"), /ran 0× in <b>0, and 1× in <b>2/);
    assert.deepEqual(await texts(page, '[data-line="5"] .times, [data-line="6"] .times'), ["1", "1", "✗ 0", "1"]);
    await visit(page, "view=differences");
    await page.locator(".findings p", { hasText: "only in <b>0" }).getByRole("link").click();
    await chosen(page, 3);
    assert.deepEqual(await litLines(page), [1, 2, 3, 5, 7]);
});

test("a finding's title lights its own path and not the heaviest, also where the code was edited", async () => {
    const source = PRICES.replace("    return price", "    for (int i = 0; i < 9; i++) price(1, 1);\n    return price");
    const script = `footpath-cc main.c -o prog; ./prog 0; footpath merge --with-source -o old; rm -r footpath.data`;
    for (const edit of ["", "sed -i 's/= 100/= 101/' main.c; footpath-cc main.c -o prog;"]) {
        const { page } = await open(source, `${script}; ${edit} ./prog 1; ${WRITE} --against old`, {
            hash: "#view=differences",
        });
        await page.locator(".findings h3 a").first().click();
        await page.waitForSelector(".source .lit");
        assert.match(await page.textContent(".chosen"), /^Path #[13]:.* ran [01]× in (old|footpath.data)/);
        await visit(page, "view=function&name=main.c:price&side=first&path=3");
        assert.equal(await page.textContent('[data-line="2"] .text'), "    int total = 100;");
    }
});

test("lines in another file are shown, lit and marked under its name", async () => {
    const source = PRICES.replace(/ {4}if \(large\)\n.*\n/, '#include "a,b.inc"\n');
    const script = `printf '\\nif (large) total -= 60;\\n' > a,b.inc; ${CASES + WRITE}`;
    const { page } = await open(source, script, { hash: "#view=suspects" });
    const first = page.locator(".suspects tbody tr").first();
    assert.deepEqual(await texts(first, ".decisions li"), ["3member true", "2large true in a,b.inc"]);
    await first.getByRole("link").click();
    await chosen(page, 0);
    const [own, other] = await page.locator(".source tbody").all();
    assert.deepEqual(await texts(own, ".target .number"), ["3"]);
    assert.deepEqual(await texts(other, "th, .lit.target .times, .lit.target .choice"), [
        "in a,b.inc",
        "4",
        "large → true",
    ]);
});

test("a crash in another file marks that file's line alone", async () => {
    const source = 'int main(int argc, char **argv) {\n    argc++;\n#include "body.inc"\n}\n';
    const script = `printf '\\nreturn *argv[1];\\n' > body.inc; footpath-cc main.c -o prog
        footpath run ./prog || true; ${WRITE}`;
    const { page } = await open(source, script, { hash: "#view=backtraces" });
    await page.locator(".frames a").click();
    await page.waitForSelector(".source");
    assert.deepEqual(await texts(page, ".source .target .text"), ["return *argv[1];"]);
});

test("the flame graph widens a function, and its paths lead to the source and the callers", async () => {
    const source = `#include <unistd.h>
static void nap(int long_one) { if (long_one) usleep(500000); }
static void middle(void) { nap(0); nap(1); }
int main(void) { middle(); nap(0); }
`;
    const { page } = await open(source, "footpath-cc main.c -o prog; footpath run --waits -- ./prog;" + WRITE);
    await page.getByRole("link", { name: "Flame graph" }).click();
    await page.locator(".flame", { hasText: "middle" }).first().click();
    await page.waitForURL(/box=/);
    assert.ok((await texts(page, ".flame.of-library")).includes("usleep"));
    await page.locator(".flame.of-path", { hasText: "of nap" }).click();
    await chosen(page, 0);
    await page.locator(".arcs summary").click();
    const rows = await texts(page, ".arcs tbody tr");
    assert.match(rows.join(" "), /^\d+\.\d%2middle 0\.0%1main \d+\.\d%1usleep$/);
});

test("a function lists the conditions that MC/DC still demands", async () => {
    const { page } = await open(SIGNS, RUN + WRITE, { hash: "#view=function&name=main.c:odd" });
    assert.equal(await page.locator(".unshown").count(), 2);
});
