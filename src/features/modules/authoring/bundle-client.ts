import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { readTextFile } from "../../../system/files.ts";
import type { Found } from "../checks/fault.ts";
import { PACKAGE } from "../manifest.ts";
import { CLIENT_KIT, faultsIn, importRules, ownAlias, ownFile, pathIn } from "./bundler.ts";
import { CLIENT_ENTRY, entriesIn } from "./source-tree.ts";

/** The page has one instance of each. */
export const FROM_THE_PAGE = ["react", "react/jsx-runtime", CLIENT_KIT];

/** How React's own hooks find their renderer. */
const REACT_ITSELF = /\.H\.use[A-Z]\w+\(|\bReactCurrentDispatcher\s*[=:][^=]/;
const USE_THE_PAGES = 'Import "react", which is the page\'s. With a second one, hooks do not work.';

/** Why a client may not import this. `file` is where it leads, if that is in the module. */
export function clientProblem(specifier: string, file?: string): [message: string, fix: string] | undefined {
  const askTheHost = 'Ask a tool for the data with useQuery, or take only types with "import type".';
  if (FROM_THE_PAGE.includes(specifier)) return undefined;
  if (isBuiltin(specifier) || /^bun(?::|$)/.test(specifier) || specifier.split("/")[0] === PACKAGE)
    return [`"${specifier}" does not exist in a browser, and the client leads here.`, askTheHost];
  if (/^src\/host(?:\.ts$|\/)/.test(file ?? ""))
    return [`"${specifier}" is the host's, and the client leads here.`, askTheHost];
  if (/^(?:react|react-dom)(?:\/|$)/.test(specifier) || /(?:^|\/)node_modules\/react(?:-dom)?\//.test(file ?? ""))
    return [`"${specifier}" would bundle a React of its own.`, USE_THE_PAGES];
  if (/(?<!\.module)\.css$/.test(specifier))
    return [`"${specifier}" would style the whole page.`, "Name it *.module.css, and use its classes."];
  return undefined;
}

/** What is wrong with a client's bundle, whoever made it. */
export function bundledProblem(code: string): [message: string, fix: string] | undefined {
  if (REACT_ITSELF.test(code)) return ["The client holds a React of its own.", USE_THE_PAGES];
  const { exports } = new Bun.Transpiler({ loader: "js" }).scan(code);
  const fix = "Export a component Card and, to draw approvals, approval = { render }.";
  if (!exports.includes("Card")) return ["The client exports no Card.", fix];
  const unread = exports.find((name) => name !== "Card" && name !== "approval");
  return unread ? [`The client exports "${unread}", which ama does not read.`, fix] : undefined;
}

/** Bun makes a class's name from its file's path alone, which is the same in every module. */
const ownClasses = (folder: string, name: string): Bun.BunPlugin => ({
  name: "own-classes",
  setup(build) {
    build.onResolve({ filter: /\.module\.css$/ }, ({ path, importer }) => {
      const file = ownFile(
        folder,
        path,
        importer.includes("//") ? join(folder, importer.split("//")[1] ?? "") : importer,
      );
      return file ? { path: `${name}//${pathIn(folder, file)}`, namespace: "styles" } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "styles" }, ({ path }) => ({
      loader: "css",
      contents: readTextFile(join(folder, path.split("//")[1] ?? "")) ?? "",
    }));
  },
});

/** Only names that hold JSX count: a src/client.ts may be the host's client of some service. */
function misnamedClient(folder: string): Found[] {
  return entriesIn(folder, "src")
    .filter(({ path }) => /^src\/client(?:\/index)?\.[jt]sx$/i.test(path))
    .map(({ path }) => ({
      file: path,
      line: 1,
      message: "No card is built from this file.",
      fix: `Name it ${CLIENT_ENTRY}.`,
    }));
}

/** It writes nothing. */
export async function bundleClient(
  folder: string,
  name: string,
): Promise<{ faults: Found[]; client?: string; styles?: string }> {
  if (!existsSync(join(folder, CLIENT_ENTRY))) return { faults: misnamedClient(folder) };
  const rules = importRules(
    folder,
    (specifier) => FROM_THE_PAGE.includes(specifier),
    (specifier, importer) => {
      if (importer.includes("//")) return undefined;
      const file = ownFile(folder, specifier, importer);
      return clientProblem(specifier, file && pathIn(folder, file));
    },
  );
  const { logs, outputs } = await Bun.build({
    entrypoints: [join(folder, CLIENT_ENTRY)],
    target: "browser",
    format: "esm",
    jsx: { runtime: "automatic", importSource: "react", development: false },
    define: { "process.env.NODE_ENV": '"production"' },
    plugins: [rules.plugin, ownClasses(folder, name), ownAlias(folder)],
    throw: false,
  });
  const faults = [...rules.faults, ...faultsIn(logs, folder, CLIENT_ENTRY)];
  if (faults.length) return { faults };
  const textOf = (suffix: string) => outputs.find(({ path }) => path.endsWith(`client${suffix}`))?.text();
  const [client = "", styles] = await Promise.all([textOf(".js"), textOf(".css")]);
  const asset = outputs.find(({ path }) => !/client\.(?:js|css)$/.test(path));
  const [message, fix = ""] = asset
    ? [
        `It imports ${basename(asset.path)} as a file, and a client is one script.`,
        "Draw it as SVG, or give it as a data: address.",
      ]
    : (bundledProblem(client) ?? []);
  return message ? { faults: [{ file: CLIENT_ENTRY, line: 1, message, fix }] } : { faults, client, styles };
}
