// The converter as a program: a page on standard input, its address in PAGE_URL, Markdown on standard output.
import { toMarkdown } from "./markdown.ts";

await Bun.write(Bun.stdout, toMarkdown(await Bun.stdin.text(), process.env.PAGE_URL ?? ""));
