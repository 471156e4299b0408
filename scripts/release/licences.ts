import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { root } from "../build.ts";

const PACKAGE_FOLDER = /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/;
/** How a package's own bundler marks another package that it has inlined. */
const INLINED = /^\/\/#region .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm;

const licenceTexts = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((file) => file.isFile() && /^(licen[cs]e|notice|copying)/i.test(file.name))
    .map((file) => readFileSync(join(folder, file.name), "utf8").trim());

/** For a package that names the MIT licence and ships no text. The terms are those of ama's own. */
function mitText(copyrights: string[]): string {
  const own = readFileSync(join(root, "LICENSE"), "utf8");
  return `${copyrights.join("\n")}\n\n${own.slice(own.indexOf("Permission is hereby")).trim()}`;
}

/** Those in the comments of a package's code or, where it has none, its author's. */
function copyrightsOf(folder: string, author: unknown): string[] {
  const lines = [...new Bun.Glob("**/*.{js,mjs,cjs}").scanSync({ cwd: folder, absolute: true })]
    .sort()
    .flatMap((file) => readFileSync(file, "utf8").match(/(?<=^ \* +)Copyright \(c\) .*/gm) ?? []);
  if (lines.length) return [...new Set(lines)];
  return typeof author === "string" ? [`Copyright (c) ${author.replace(/\s*<.*/, "")}`] : [];
}

/** An inlined copy may be of another version than the one in `folder`, so it is given none. */
function noticeOf(folder: string, { inlined = false } = {}): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = licenceTexts(folder);
  // Some of the packages of AWS's one repository leave its licence out.
  if (!texts.length && name.startsWith("@aws-sdk/") && license === "Apache-2.0")
    texts.push(...licenceTexts(join(root, "node_modules/@aws-sdk/credential-provider-node")));
  const copyrights = !texts.length && license === "MIT" ? copyrightsOf(folder, author) : [];
  if (copyrights.length) texts.push(mitText(copyrights));
  if (!texts.length) throw new Error(`${name} has no licence text.`);
  const title = `## ${inlined ? name : `${name} ${version}`} (${license ?? "see below"})`;
  return [title, ...texts].join("\n\n");
}

/** The licences of code that a package keeps a copy of, which lie beside the source of its built file. */
function vendoredNotices(file: string, folder: string): string[] {
  const notices: string[] = [];
  for (let inner = dirname(relative(folder, file)); inner !== "."; inner = dirname(inner)) {
    const texts = [join(folder, inner), join(folder, "src", inner)].flatMap(licenceTexts);
    const name = join(relative(join(root, "node_modules"), folder), inner).replaceAll("\\", "/");
    if (texts.length) notices.push([`## ${name}`, ...texts].join("\n\n"));
  }
  return notices;
}

/** The licences of what is inside an executable that was built from `inputs`. */
export function thirdPartyLicences(inputs: string[]): string {
  const files = inputs.flatMap((file) => PACKAGE_FOLDER.exec(file)?.map((folder) => ({ file, folder })) ?? []);
  const packages = new Set([...files.map(({ folder }) => folder), join(root, "node_modules/@vscode/ripgrep")]);
  const inlined = files
    .filter(({ file }) => /\.[cm]?js$/.test(file))
    .flatMap(({ file }) => [...readFileSync(file, "utf8").matchAll(INLINED)])
    .map(([, name = ""]) => join(root, "node_modules", name));
  const notices = new Set([
    ...[...packages].map((folder) => noticeOf(folder)),
    ...[...new Set(inlined).difference(packages)].map((folder) => noticeOf(folder, { inlined: true })),
    ...files.flatMap(({ file, folder }) => vendoredNotices(file, folder)),
  ]);
  const bun = readFileSync(join(root, "node_modules/bun-types/docs/project/license.mdx"), "utf8");
  return `${[
    "# Third-party software in ama",
    `## Bun ${Bun.version}\n\n${bun
      .replace(/^---.*?---/s, "")
      .replace(/^#/gm, "##")
      .trim()}`,
    readFileSync(join(import.meta.dir, "embedded-programs.md"), "utf8").trim(),
    readFileSync(join(root, "src/model/catalogue/NOTICE.md"), "utf8").trim(),
    ...[...notices].sort(),
  ].join("\n\n")}\n`;
}
