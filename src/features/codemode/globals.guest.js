// The globals of a codemode script. Runs inside the sandbox, with `host` in scope.
const print = (...values) => host.send("print", values.map(host.format).join(" "));
const names = Object.freeze(host.ask("toolNames"));
const caller = (name) => (input) => host.call("tool", { name, input: input ?? {} });

Object.assign(globalThis, {
  // An unknown name is a call too, so that it is answered with the nearest known one.
  tools: new Proxy(Object.fromEntries(names.map((name) => [name, caller(name)])), {
    get: (known, name) =>
      known[name] ?? (typeof name === "symbol" || ["then", "toJSON"].includes(name) ? undefined : caller(name)),
  }),
  text: print,
  console: { log: print, info: print, warn: print, error: print, debug: print },
  store: (key, value) => host.ask("store", { key: String(key), json: JSON.stringify(value) }),
  load: (key) => host.ask("load", String(key)),
  ALL_TOOLS: names,
  describeTool: (name) => host.ask("describeTool", String(name)),
});

host.returned = (value) => {
  if (value !== undefined) print(value);
};
