// The globals of a workflow script. Runs inside the sandbox, with `host` in scope.
const log = (...values) => host.send("log", values.map(host.format).join(" "));
const failures = new WeakSet();
let currentPhase;
let meta;

// Ten thousand calls may wait at once, so these make no more promises than they must.
function agent(prompt, options = {}) {
  const call = { phase: currentPhase, ...options, prompt };
  host.send("called", typeof call.phase === "string" ? call.phase : undefined);
  return host.call("agent", call, received);
}

function received(outcome) {
  if (outcome.diagnostics.stopReason === "error") failures.add(outcome);
  // Tool names match in any letter case.
  const names = outcome.diagnostics.toolNames ?? [];
  const includes = (wanted) => names.some((name) => name.toLowerCase() === String(wanted).toLowerCase());
  Object.defineProperty(names, "includes", { value: includes });
  return outcome;
}

function branchFailed(error) {
  host.send("branchFailed", { message: host.format(error), stack: error?.stack });
  return null;
}

function parallel(branches) {
  if (!Array.isArray(branches)) throw new TypeError("parallel takes a list: parallel([() => agent(...), ...])");
  const { promise, resolve, reject } = Promise.withResolvers();
  const values = Array.from(branches);
  let left = values.length;
  const settle = (index, value) => {
    values[index] = failures.has(value) ? null : value;
    if (!--left) resolve(values);
  };
  const fail = (index, error) => {
    try {
      settle(index, branchFailed(error));
    } catch (unreportable) {
      reject(unreportable);
    }
  };
  if (!left) resolve(values);
  values.forEach((start, index) => {
    try {
      Promise.resolve(typeof start === "function" ? start() : start).then(
        settle.bind(null, index),
        fail.bind(null, index),
      );
    } catch (error) {
      fail(index, error);
    }
  });
  return promise;
}

/** Enough that a call is at hand whenever an agent ends. */
const openWindow = () => host.allowInFlight(host.ask("maxConcurrency") + 100);
openWindow();

Object.assign(globalThis, {
  agent,
  log,
  console: { log, info: log, warn: log, error: log, debug: log },
  args: host.ask("args"),
  parallel,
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
      openWindow();
    },
  },
  maxConcurrency: { get: () => host.ask("maxConcurrency") },
});

host.returned = (value) => (typeof value === "function" ? value() : value);
