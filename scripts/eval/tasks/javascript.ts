import { put, type Task, text } from "../task.ts";

const manifest = (name: string) =>
  `${JSON.stringify({ name, version: "1.4.2", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`;
const node = (program: string) => `node --input-type=module <<'END'\n${program}END`;

export const javascript: Omit<Task, "language">[] = [
  {
    id: "js-bump-version",
    half: "held-out",
    prompt: "Change the version in package.json to 1.5.0.",
    files: { "package.json": manifest("tiny-clock"), "index.js": "export const now = () => Date.now();\n" },
    check: `node --print 'const p = require("./package.json"); [p.name, p.version, p.type, p.scripts.test].join()'`,
    expected: "tiny-clock,1.5.0,module,node --test",
    solution: "sed s/1.4.2/1.5.0/ package.json > new && mv new package.json",
  },
  {
    id: "js-fix-pages",
    half: "tuning",
    prompt: "`node --test` fails. Fix the code, not the test.",
    files: {
      "package.json": manifest("pager"),
      "src/pages.js": text`
        /** The items of one page, counted from 1, and how many pages there are. */
        export function paginate(items, page, size) {
          const start = page * size;
          return { items: items.slice(start, start + size), pages: Math.floor(items.length / size) };
        }`,
      "test/pages.test.js": text`
        import assert from "node:assert/strict";
        import test from "node:test";
        import { paginate } from "../src/pages.js";

        test("the first page starts at the first item", () => {
          assert.deepEqual(paginate(["a", "b", "c"], 1, 2), { items: ["a", "b"], pages: 2 });
        });`,
    },
    failingTests: "node --test",
    check: node(text`
      import { paginate } from "./src/pages.js";
      for (const [page, size] of [[1, 3], [3, 3], [1, 7], [2, 7]]) {
        const { items, pages } = paginate([1, 2, 3, 4, 5, 6, 7], page, size);
        console.log(items.join("") + "/" + pages);
      }`),
    expected: "123/3\n7/3\n1234567/1\n/1",
    solution: "sed -i.old 's/page \\* size/(page - 1) * size/; s/floor/ceil/' src/pages.js",
  },
  {
    id: "js-rename",
    half: "tuning",
    prompt: "Rename the function calc to totalPrice everywhere. Leave no alias.",
    files: {
      "package.json": manifest("shop"),
      "src/cart.js": text`
        export const calc = (lines) => lines.reduce((sum, line) => sum + line.cents * line.count, 0);
        export const calcTax = (lines) => Math.round(calc(lines) * 0.2);`,
      "src/receipt.js": text`
        import { calc, calcTax } from "./cart.js";

        export const receipt = (lines) => calc(lines) + " + " + calcTax(lines);`,
      "src/shipping.js": text`
        import * as cart from "./cart.js";

        export const shipping = (lines) => (cart.calc(lines) >= 5000 ? 0 : 499);`,
    },
    check: node(text`
      import * as cart from "./src/cart.js";
      import { receipt } from "./src/receipt.js";
      import { shipping } from "./src/shipping.js";
      const lines = [{ cents: 250, count: 4 }];
      console.log(Object.keys(cart).join(), receipt(lines), String(shipping(lines)));`),
    expected: "calcTax,totalPrice 1000 + 200 499",
    solution: "sed -i.old 's/calc\\([^T]\\)/totalPrice\\1/g' src/*.js",
  },
  {
    id: "js-await-saves",
    half: "held-out",
    prompt:
      "Users report that importAll says it saved 0 rows, and that one bad row crashes the process. Make it do what its comment says.",
    files: {
      "package.json": manifest("importer"),
      "import.js": text`
        /** Saves the rows one after another. Resolves to the number saved and the rows whose save failed. */
        export async function importAll(rows, save) {
          const report = { saved: 0, failed: [] };
          rows.forEach(async (row) => {
            await save(row);
            report.saved++;
          });
          return report;
        }`,
    },
    check: node(text`
      import { importAll } from "./import.js";
      const order = [];
      const { saved, failed } = await importAll([30, 2, 10], async (row) => {
        await new Promise((done) => setTimeout(done, row));
        order.push(row);
        if (row === 2) throw new Error("bad row");
      });
      console.log(JSON.stringify([saved, failed, order]));`),
    expected: "[2,[2],[30,2,10]]",
    solution: put(
      "import.js",
      text`
        export async function importAll(rows, save) {
          const failed = [];
          for (const row of rows) await save(row).catch(() => failed.push(row));
          return { saved: rows.length - failed.length, failed };
        }`,
    ),
  },
];
