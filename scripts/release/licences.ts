import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../build.ts";

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && /^(licen[cs]e|notice|copying)/i.test(file.name),
  );
  if (!license && !files.length) throw new Error(`${name} states no licence.`);
  const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim());
  return [`## ${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/** The licences of what is inside an executable that was built from `inputs`. */
export function thirdPartyLicences(inputs: string[]): string {
  const packages = inputs.flatMap((file) => /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/.exec(file)?.[0] ?? []);
  const bun = readFileSync(join(root, "node_modules/bun-types/docs/project/license.mdx"), "utf8");
  return `${[
    "# Third-party software in ama",
    `## Bun ${Bun.version}\n\n${bun
      .replace(/^---.*?---/s, "")
      .replace(/^#/gm, "##")
      .trim()}`,
    readFileSync(join(import.meta.dir, "embedded-programs.md"), "utf8").trim(),
    ...[...new Set([...packages, join(root, "node_modules/@vscode/ripgrep")])].sort().map(noticeOf),
  ].join("\n\n")}\n`;
}
