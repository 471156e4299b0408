// The globals of a workflow script. Runs inside the sandbox, with `host` in scope.
const log = (...values) => host.send("log", values.map(host.format).join(" "));
const failures = new WeakSet();
let currentPhase;
let meta;

async function agent(prompt, options = {}) {
  const outcome = await host.call("agent", { phase: currentPhase, ...options, prompt });
  if (outcome.diagnostics.stopReason === "error") failures.add(outcome);
  // Tool names match in any letter case.
  const names = outcome.diagnostics.toolNames ?? [];
  const includes = (wanted) => names.some((name) => name.toLowerCase() === String(wanted).toLowerCase());
  Object.defineProperty(names, "includes", { value: includes });
  return outcome;
}

async function branch(start) {
  try {
    const value = await (typeof start === "function" ? start() : start);
    return failures.has(value) ? null : value;
  } catch (error) {
    host.send("branchFailed", { message: host.format(error), stack: error?.stack });
    return null;
  }
}

Object.assign(globalThis, {
  agent,
  log,
  console: { log, info: log, warn: log, error: log, debug: log },
  args: host.ask("args"),
  parallel(branches) {
    if (!Array.isArray(branches)) throw new TypeError("parallel takes a list: parallel([() => agent(...), ...])");
    return Promise.all(branches.map(branch));
  },
  phase(title) {
    currentPhase = String(title);
    host.send("phase", currentPhase);
  },
  budget: {
    total: host.ask("budget").total,
    spent: () => host.ask("budget").spent,
    remaining: () => host.ask("budget").remaining ?? Number.POSITIVE_INFINITY,
  },
});

Object.defineProperties(globalThis, {
  meta: {
    get: () => meta,
    set(value) {
      host.ask("meta", value);
      meta = value;
    },
  },
  maxConcurrency: { get: () => host.ask("maxConcurrency") },
});

host.returned = (value) => (typeof value === "function" ? value() : value);
