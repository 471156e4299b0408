import { expect, test } from "bun:test";
import { chmodSync, linkSync, readdirSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { commitAll, git, readText, tempDir, writeFiles } from "../../support/files.ts";
import { binaryWorld, edit, fingerprint, pathsOf, sh } from "./support.ts";

const MIB = 1024 * 1024;
const files = {
  ".gitignore": "data/\nbuild/\n*.db\n*.bak\n",
  "a.txt": "tracked\n",
  "data/report.csv": "1,2,3\n",
  "build/kept.bin": "built once\n",
  "app.db": "d".repeat(2 * MIB),
  "../notes.txt": "outside\n",
  "../shelf/book.txt": "on the shelf\n",
};

/** As a script does it, with nothing in the command that names a file. */
async function afterScript(script: string) {
  const world = await binaryWorld({ files: { ...files, "../do.sh": script } });
  const id = await world.turn([sh("sh ../do.sh")]);
  return { world, id, result: await world.rewind(id) };
}

test.each([
  "mv data/report.csv .",
  "mv ../notes.txt .",
  "mv app.db app.db.bak",
  "mv ../shelf . && echo more >> shelf/book.txt",
  "mv ../notes.txt a.txt",
  "cp build/kept.bin . && rm -r build data",
  "cd .. && tar czf project/shelf.tgz shelf && rm -r shelf",
  "sed -i s/out/in/ ../notes.txt; echo > data/report.csv",
  "tar --remove-files -czf all.tgz -C .. notes.txt shelf",
  "gzip app.db",
  "mkdir shelf; echo new > shelf/book.txt; cp -r shelf ..",
])("after `%s`, a rewind puts everything back", async (command) => {
  const world = await binaryWorld({ files });
  const everything = () => [world.cwd, join(world.root, "shelf")].map((folder) => fingerprint(folder));
  const before = Bun.hash(JSON.stringify(everything()));
  const result = await world.rewind(await world.turn([sh(command)]));
  expect(result).toMatchObject({ code: 0, unrecoverable: [], conflicts: [] });
  expect(world.read("../notes.txt")).toBe("outside\n");
  if (command.includes(".bak")) expect(world.read("app.db")).toHaveLength(2 * MIB);
  else expect(Bun.hash(JSON.stringify(everything()))).toBe(before);
});

test.each([
  ["mv ../notes.txt .", "notes.txt", "outside\n"],
  ["mv ../notes.txt a.txt", "a.txt", "outside\n"],
  ["mv ../notes.txt n; echo more >> n", "n", "outside\nmore\n"],
  ["mv ../shelf .", "shelf/book.txt", "on the shelf\n"],
  ["mv build/kept.bin .", "kept.bin", "built once\n"],
  ["cat data/report.csv > copy; rm data/report.csv", "copy", "1,2,3\n"],
])("what a script's `%s` brings in stays, even when conflicts are overwritten", async (script, path, content) => {
  const { world, id, result } = await afterScript(script);
  expect([result.code, world.read(path)]).toEqual([1, content]);
  expect(pathsOf(result.unrecoverable)).toContain(path);
  await world.rewind(id, "--undo");
  await world.rewind(id, "--overwrite");
  expect(world.read(path)).toBe(content);
});

test("an archive of what a script then deleted stays, and its other new files go", async () => {
  const { world, result } = await afterScript("tar czf data.tgz data; rm -r data; echo new > new.txt");
  expect(pathsOf(result.unrecoverable)).toEqual(["data/report.csv", "data.tgz"]);
  expect([result.code, world.has("data.tgz"), world.has("new.txt")]).toEqual([1, true, false]);
});

test("copies, with or without their times, and what a build writes are no reason to stop", async () => {
  const { world, result } = await afterScript(
    "cp -p ../notes.txt .; cp data/report.csv .; mv a.txt b.txt; echo more >> b.txt; date > build/kept.bin; mkdir __pycache__",
  );
  expect(result).toMatchObject({ code: 0, unrecoverable: [] });
  expect(["notes.txt", "report.csv", "b.txt", "a.txt"].map(world.has)).toEqual([false, false, false, true]);
});

test("a moved file stays where it is when its old place has been taken", async () => {
  const world = await binaryWorld({ files });
  const id = await world.turn([sh("mv a.txt b.txt")]);
  writeFiles(world.cwd, { "a.txt": "the user's\n" });
  expect((await world.rewind(id)).code).toBe(1);
  expect([world.read("a.txt"), world.read("b.txt")]).toEqual(["the user's\n", "tracked\n"]);
});

test("a copy stays once its original has been replaced", async () => {
  const world = await binaryWorld({ files });
  const id = await world.turn([sh("cp a.txt b.txt")]);
  writeFiles(world.cwd, { "a.txt": "the user's\n" });
  expect([(await world.rewind(id)).code, world.read("b.txt")]).toEqual([1, "tracked\n"]);
});

test("an edit through a hard link is undone at both names, and a link that a command made is not written through", async () => {
  const world = await binaryWorld({ files: { ...files, "c.txt": "c" } });
  linkSync(join(world.cwd, "a.txt"), join(world.cwd, "b.txt"));
  await world.rewind(await world.turn([edit("a.txt", "tracked", "edited"), sh("ln -f ../notes.txt c.txt")]));
  expect(["a.txt", "b.txt", "c.txt", "../notes.txt"].map(world.read)).toEqual([
    "tracked\n",
    "tracked\n",
    "c",
    "outside\n",
  ]);
});

test("a workspace that a command removed comes back, with its mode", async () => {
  const world = await binaryWorld({ files: { "a.txt": "a", "src/b.txt": "b" } });
  chmodSync(world.cwd, 0o750);
  const before = fingerprint(world.cwd);
  expect((await world.rewind(await world.turn([sh('rm -rf "$PWD"')]))).code).toBe(0);
  expect(fingerprint(world.cwd)).toEqual(before);
  expect(fingerprint(world.root).project).toBe("40750 ");
});

test("deletions before and after a turn outgrows the snapshots are undone", async () => {
  const world = await binaryWorld({ files: { "a.txt": "a", "z/b.txt": "b", "../do.sh": "rm z/b.txt" } });
  const grow = "for i in $(seq 20); do truncate -s 30M big$i; done";
  const result = await world.rewind(await world.turn([sh(`find . -name a.txt -delete; ${grow}`), sh("sh ../do.sh")]));
  expect([world.read("a.txt"), world.read("z/b.txt")]).toEqual(["a", "b"]);
  const left = readdirSync(world.cwd).filter((name) => name.startsWith("big"));
  expect(pathsOf(result.leftOut).sort()).toEqual(left.sort());
}, 30_000);

test("when the closing snapshot fails, the opening one is compared with the disk", async () => {
  const world = await binaryWorld({ files: { "a.txt": "a", "b.txt": "b" } });
  const store = `"$(echo ${world.dataDir}/checkpoints/project-*/)"`;
  writeFiles(world.root, { "do.sh": `rm a.txt; touch new; mkdir ${store}objects/incoming` });
  const id = await world.turn([sh("sh ../do.sh")]);
  Bun.spawnSync(["sh", "-c", `rmdir ${store}objects/incoming`]);
  writeFiles(world.cwd, { "b.txt": "the user's" });
  expect(pathsOf((await world.rewind(id)).conflicts)).toEqual(["b.txt"]);
  expect([world.read("a.txt"), world.read("b.txt"), world.has("new")]).toEqual(["a", "the user's", false]);
});

test("a script's changes in an added folder, to tracked files in an ignored one and under Latin-1 names are undone", async () => {
  const added = tempDir({ "lib.txt": "lib" });
  const script = `echo x > ${added}/lib.txt; touch ${added}/new; echo x > build/kept.bin; echo x | tee caf*/*; rm -r ol*`;
  const world = await binaryWorld({ files: { ...files, "../do.sh": script } });
  const run = (command: string) => Bun.spawnSync(["bash", "-c", command], { cwd: world.cwd }).stdout.toString();
  commitAll(world.cwd);
  git(world.cwd, "add", "-f", "build/kept.bin");
  run("for d in caf ol; do mkdir $d$'\\xe9'; echo $d > $d$'\\xe9/\\xe0.txt'; done");
  const result = await world.rewind(await world.turn([sh("sh ../do.sh")], ["--add-dir", added]));
  expect([Object.keys(fingerprint(added)), readText(added, "lib.txt")]).toEqual([["lib.txt"], "lib"]);
  expect(world.read("build/kept.bin")).toBe("built once\n");
  expect(run("cat {caf,ol}$'\\xe9/\\xe0.txt'")).toBe("caf\nol\n");
  expect(result.code).toBe(0);
  expect(pathsOf(result.files)).toContain("caf\\xe9/\\xe0.txt");
});

test("what cannot be put back gives exit code 1, also when there is nothing else to do, but not in a preview", async () => {
  const world = await binaryWorld({ files: { "huge.bin": "" } });
  truncateSync(join(world.cwd, "huge.bin"), 33 * MIB);
  const id = await world.turn([sh("rm huge.bin")]);
  expect((await world.rewind(id, "--dry-run")).code).toBe(0);
  expect((await world.rewind(id, "--files-only")).code).toBe(1);
  expect(await world.rewind(id)).toMatchObject({ code: 1, unrecoverable: [{ path: "huge.bin" }] });
});

test("the preview names the commits that stay, on any branch", async () => {
  const world = await binaryWorld({ files: { "a.txt": "a" } });
  commitAll(world.cwd);
  const commit = "git -c user.name=t -c user.email=t@example.invalid commit -qam";
  const id = await world.turn([
    sh(`git checkout -qb side; echo b > a.txt; ${commit} 'fix: on the side'; git checkout -q -`),
    sh(`echo c > a.txt; ${commit} 'On top'`),
  ]);
  const short = (ref: string) => git(world.cwd, "rev-parse", "--short=10", ref).trim();
  expect((await world.run(["rewind", id, "--dry-run"])).stdout).toContain(
    `Commits that stay in git:\n  ${short("side")} fix: on the side\n  ${short("HEAD")} On top\nNot in`,
  );
});

test("a file that a program moves in by copying, as from another disk, stays", async () => {
  const script = 'cp -p "$2" . && rm "$2"';
  const world = await binaryWorld({ files: { ...files, "../files.sh": script } });
  utimesSync(join(world.root, "notes.txt"), 1e9, 1e9);
  const result = await world.rewind(await world.turn([sh("sh ../files.sh move ../notes.txt")]));
  expect([result.code, pathsOf(result.unrecoverable)]).toEqual([1, ["notes.txt"]]);
  expect(world.read("notes.txt")).toBe("outside\n");
});

test.each([
  ["cp ../notes.txt .", "rm ../notes.txt", "notes.txt"],
  ["cp ../notes.txt n; echo more >> n", "rm ../notes.txt", "n"],
  ["cp ../notes.txt a.txt", "echo other > ../notes.txt", "a.txt"],
  ["cat ../notes.txt > n", "mv n m; rm ../notes.txt", "m"],
  ["cp -r ../shelf .", "rm ../shelf/book.txt", "shelf/book.txt"],
  ["tar czf shelf.tgz ../shelf", "rm -r ../shelf", "shelf.tgz"],
  ["tar czf shelf.tgz -C .. shelf", "rm -r ../shelf", "shelf.tgz"],
])("what `%s` brought in stays once a script has run `%s`", async (copying, script, copy) => {
  const world = await binaryWorld({ files: { ...files, "../do.sh": script } });
  const result = await world.rewind(await world.turn([sh(copying), sh("sh ../do.sh"), sh("echo new > new.txt")]));
  expect([result.code, pathsOf(result.unrecoverable)]).toEqual([1, [copy]]);
  expect([world.has(copy), world.has("new.txt")]).toEqual([true, false]);
});

test("a copy goes when its original is still there, or has only grown, and the original is left alone", async () => {
  const world = await binaryWorld({ files: { ...files, "../do.sh": "echo more >> ../notes.txt" } });
  const result = await world.rewind(await world.turn([sh("cp -r ../notes.txt ../shelf ."), sh("sh ../do.sh")]));
  expect([result.code, world.has("notes.txt"), world.has("shelf")]).toEqual([0, false, false]);
  expect(world.read("../notes.txt")).toBe("outside\nmore\n");
});

test("what an install or a test run makes again is named, and is no failure", async () => {
  const world = await binaryWorld({ files: { "node_modules/x/i.js": "x", "src/__pycache__/a.pyc": "a", b: "b" } });
  const result = await world.rewind(await world.turn([sh("rm -r node_modules src/__pycache__ b")]));
  expect([result.code, pathsOf(result.unrecoverable)]).toEqual([0, ["node_modules", "src/__pycache__"]]);
  expect(world.read("b")).toBe("b");
});
