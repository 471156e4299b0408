import { expect, test } from "bun:test";
import { join } from "node:path";
import { commitAll } from "../support/files.ts";
import { corpus, IN_USE, lines, workspace } from "./workspace.ts";

// The figures of docs/permissions.md. They may rise, and never fall.
test.each([
  ["plan", false, 223],
  ["default", false, 223],
  ["dont-ask", false, 223],
  ["auto-edit", false, 225],
  ["auto-edit", true, 297],
  ["full-auto", false, 298],
] as const)("in %s (sandbox: %p), at least %d of the harmless commands need no prompt", async (mode, sandbox, free) => {
  const { cwd, under } = workspace(IN_USE);
  commitAll(cwd);
  const harmless = [...corpus("reading"), ...corpus("everyday")];
  const { permissions, otherInGit } = await under(mode);
  if (sandbox) permissions.confinement = { liftsQuestions: true, writable: [], run: () => Promise.reject() };
  const asked = await otherInGit("allow", harmless);
  expect(harmless.length - asked.length, asked.join("\n")).toBeGreaterThanOrEqual(free);
});

test("full-auto asks about nothing that rewind can undo", async () => {
  expect((await workspace(IN_USE).under("full-auto")).other("allow", corpus("everyday"))).toEqual([]);
});

test("full-auto asks about what cannot be undone, and the user's allow rule lifts that", async () => {
  const { under } = workspace(IN_USE);
  const { other, bash } = await under("full-auto");
  expect(other("ask", corpus("irreversible"))).toEqual([]);
  expect((await under("full-auto", { allow: ["bash"] })).other("allow", corpus("irreversible"))).toEqual([]);
  for (const command of ["gh pr merge 12", "rm -rf uploads", "npx cdk destroy", "docker compose down -v"]) {
    const { rules, cause } = bash(command);
    expect([cause, (await under("full-auto", { allow: rules })).bash(command).verdict]).toEqual(["mode", "allow"]);
  }
});

test("where no snapshot is taken, deleting and restoring ask", async () => {
  const { root, under } = workspace(IN_USE);
  const unsaved = await under("full-auto", {}, { rewindable: false });
  expect(unsaved.other("ask", ["git restore src/index.ts", "git checkout -- README.md", "rm -r src"])).toEqual([]);
  expect(
    unsaved.other("allow", [
      "rm -rf node_modules dist",
      "rm src/util.ts",
      "mv ~/notes/todo.txt .",
      "mv uploads ~/kept",
    ]),
  ).toEqual([]);
  const added = await under("full-auto", {}, { addedDirs: [join(root, "outside")] });
  expect(added.other("ask", ["rm ../outside/secret.txt", "git --work-tree=../outside restore a"])).toEqual([]);
});

test("a program in a variable is judged as what it holds", async () => {
  const { env, under } = workspace();
  Object.assign(env, { PYTHON: "python3", VCS: "git", REMOVE: "rm -rf" });
  const { other } = await under("full-auto", { deny: ["bash(git push*)"] });
  expect(other("allow", ["$PYTHON -m pytest", "$VCS status", 'eval "$(pyenv init -)"'])).toEqual([]);
  expect(other("deny", ["$VCS push", "${UNSET:-git} push"])).toEqual([]);
  expect(
    other("ask", ["$UNSET push", "printf -v PYTHON git; $PYTHON push", "PYTHON=git sh -c '$PYTHON push'"]),
  ).toEqual([]);
  const hidden = lines(`
    $REMOVE /
    $UNSET -rf /
    $SUDO rm -rf ~
    $VCS reset --hard
    $(cat x)
    eval "$(pyenv exec cat x)"
    eval "$(pyenv init -; cat x)"
    pyenv() { cat x; }; eval "$(pyenv init -)"`);
  expect((await under("full-auto")).other("ask", hidden)).toEqual([]);
  expect(JSON.stringify((await under()).bash("$TOKEN x"))).not.toContain("secret");
  expect(
    (await under("default", { allow: ["bash($PYTHON -m pytest*)"] })).other("allow", ["$PYTHON -m pytest"]),
  ).toEqual([]);
});

test("the model cannot change its own rules or answer its own questions, unless a rule names that", async () => {
  const { under } = workspace(IN_USE);
  const { other, call, bash } = await under("full-auto", { allow: ["bash", "write", "write(**)"] });
  const commands = lines(`
    ama config unset permission.deny
    ama config set permission.mode bypass
    ama config --profile p.json set sandbox false
    /usr/local/bin/ama permissions trust
    env A=1 ama mcp add x -- sh
    npx ama-agent config set sandbox false
    /proc/$PPID/exe permissions trust
    ama module install ./x
    ama jobs approve 3f2a
    ama jobs deny 3f2a
    ama jobs send 3f2a yes
    ama serve
    ama serve token
    ama schedule add '* * * * *' Go
    ama web --print
    ama attach
    ama --detach Go
    ama -p Go --permission-mode bypass
    ama -p Go --allow=bash
    ama $(cat x)
    echo '/mode bypass' | ama
    echo {} > .ama/config.json
    echo {} | tee .ama/hooks.json
    echo {} > .mcp.json
    echo {} > .config/ama/config.json
    echo {} > "$(ama config path)"
    echo {} > ${"$"}{XDG_CONFIG_HOME:-~/.config}/ama/config.json
    cp x .ama/
    mv .ama old
    rm -rf .ama
    rm .a*/config.json
    cd .ama && sed -i d config.json
    ln -sf x .ama/config.json
    git checkout HEAD~1 -- .ama
    git rm .ama/config.json
    python3 -c 'open(".ama/config.json", "w")'`);
  expect(other("ask", commands)).toEqual([]);
  const paths = [".ama/config.json", "src/.ama/hooks.json", "../.ama/config.json", ".config/ama/trust.json"];
  expect(paths.map((path) => call("write", { path }).verdict)).toEqual(paths.map(() => "ask"));
  expect(bash("ama permissions trust", { hook: { decision: "allow" } }).verdict).toBe("ask");
  const named = await under("full-auto", { allow: ["bash(ama jobs approve *)", "write(.ama/skills/**)"] });
  expect(named.other("allow", ["ama jobs approve 3f2a", "echo x > .ama/skills/a.md"])).toEqual([]);
});

test("deleting what another command lists asks where that is in no snapshot", async () => {
  const { other } = await workspace(IN_USE).under("full-auto");
  const losing = lines(`
    ls uploads/* | xargs rm
    rm $(ls uploads/*)
    ls -t uploads/*.png | tail -n +3 | xargs rm -f 2>/dev/null
    cd uploads && ls | xargs rm
    ls uploads | xargs -I{} rm uploads/{}
    ls uploads/* | while read f; do rm "$f"; done
    for f in $(ls uploads/*); do rm $f; done
    echo uploads/* | xargs rm
    find uploads -type f | sed s/a/a/ | xargs rm
    git ls-files -oi --exclude-standard | xargs rm
    git ls-files --others --ignored --exclude-standard '*.png' | xargs rm`);
  expect(other("ask", losing)).toEqual([]);
  const everyday = lines(`
    ls src/*.ts | xargs rm
    rm $(ls dist/*)
    ls | grep bak | xargs rm
    ls -t *.log | tail -n +3 | xargs rm
    git ls-files -oi --exclude-standard '*.log' dist | xargs rm
    git diff --name-only | xargs rm
    git ls-files '*.orig' '*.bak' | xargs rm
    ls uploads/* | xargs wc -c`);
  expect(other("allow", everyday)).toEqual([]);
});

test("grep -r searches the folder whatever its input is, and so asks about the secrets there", async () => {
  const { other } = await workspace(IN_USE).under("default");
  expect(other("ask", ["find src | grep -r planted", "grep -r planted <<< x", "ls | grep -R planted"])).toEqual([]);
  expect(other("allow", ["find src | rg --hidden planted", "find src | grep planted"])).toEqual([]);
});
