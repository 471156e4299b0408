import { basename, join } from "node:path";

/** The page's files, by the path that each is served under. */
export type PageFiles = Record<string, { type: string; text: string }>;

const SOURCE = join(import.meta.dir, "../../web");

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
    "/icon.svg": { type: "image/svg+xml", text: await Bun.file(join(SOURCE, "icon.svg")).text() },
  };
  let html = await Bun.file(join(SOURCE, "index.html")).text();
  for (const output of outputs) {
    const name = basename(output.path);
    files[`/assets/${name}`] = { type: output.type, text: await output.text() };
    html = html.replace(name.endsWith(".css") ? "main.css" : "main.js", `assets/${name}`);
  }
  files["/"] = { type: "text/html;charset=utf-8", text: html };
  return { files, inputs: Object.keys(metafile?.inputs ?? {}) };
}
