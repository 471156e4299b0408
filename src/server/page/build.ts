import { basename, join } from "node:path";
import { IMPORT_MAP, SHARED } from "./import-map.ts";

/** The page's files, by the path that each is served under. */
export type PageFiles = Record<string, { type: string; text: string }>;

const SOURCE = join(import.meta.dir, "../../web");

/** What `ama-agent/client` exports. */
export const clientMembers = async (): Promise<string[]> =>
  new Bun.Transpiler({ loader: "ts" }).scan(await Bun.file(join(SOURCE, "client.ts")).text()).exports.sort();

/** Each re-exports what web/modules/loading.ts has put into a global. */
async function sharedFiles(): Promise<PageFiles> {
  const names: Record<keyof typeof SHARED, string[]> = {
    react: Object.keys(import.meta.require("react")),
    "react/jsx-runtime": Object.keys(import.meta.require("react/jsx-runtime")),
    "ama-agent/client": await clientMembers(),
  };
  const fileOf = (name: keyof typeof SHARED): PageFiles[string] => {
    const members = names[name].filter((member) => /^[A-Za-z]\w*$/.test(member) && member !== "default");
    const text = `const all = globalThis.amaShared["${name}"];\nexport default all;\nexport const { ${members.join(", ")} } = all;\n`;
    return { type: "text/javascript;charset=utf-8", text };
  };
  return Object.fromEntries(
    Object.entries(SHARED).map(([name, path]) => [`/${path}`, fileOf(name as keyof typeof SHARED)]),
  );
}

/** Every address in it is relative, so that it works under any path. `inputs` are the files that went into it. */
export async function buildPage(): Promise<{ files: PageFiles; inputs: string[] }> {
  const { outputs, metafile } = await Bun.build({
    entrypoints: [join(SOURCE, "main.tsx")],
    target: "browser",
    minify: true,
    metafile: true,
    naming: "[name]-[hash].[ext]",
    jsx: { runtime: "automatic", importSource: "react", development: false },
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const files: PageFiles = {
    ...(await sharedFiles()),
    "/icon.svg": { type: "image/svg+xml", text: await Bun.file(join(SOURCE, "icon.svg")).text() },
  };
  let html = await Bun.file(join(SOURCE, "index.html")).text();
  html = html.replace("<script", `<script type="importmap">${IMPORT_MAP}</script>\n    <script`);
  for (const output of outputs) {
    const name = basename(output.path);
    files[`/assets/${name}`] = { type: output.type, text: await output.text() };
    html = html.replace(name.endsWith(".css") ? "main.css" : "main.js", `assets/${name}`);
  }
  files["/"] = { type: "text/html;charset=utf-8", text: html };
  return { files, inputs: Object.keys(metafile?.inputs ?? {}) };
}
