// Runs inside QuickJS, as the body of a function that is given `post` and `maxConcurrentCalls`. It gives a prelude
// its `host`, and the worker the means to start the script and to answer its calls.
const { parse, stringify } = JSON;
const ERRORS = { RangeError, TypeError };
const inFlight = new Map();
const waiting = [];
let nextWaiting = 0;
let lastId = 0;
let mostInFlight = maxConcurrentCalls;

const errorFrom = ({ name, message }) => new (ERRORS[name] ?? Error)(message);

// Calls wait here, where the memory limit covers them.
function postWaiting() {
  while (inFlight.size < mostInFlight && nextWaiting < waiting.length) {
    const call = waiting[nextWaiting];
    waiting[nextWaiting++] = undefined;
    try {
      post("call", call.id, call.name, call.json);
      inFlight.set(call.id, call);
    } catch (error) {
      call.reject(error);
    }
  }
}

const host = {
  /** `finish` is given the answer, which saves each waiting call a promise of its own. */
  call(name, argument, finish) {
    // Made now, so that its stack names the line of the call.
    const site = new Error();
    return new Promise((resolve, reject) => {
      waiting.push({ id: ++lastId, name, json: stringify(argument), site, finish, resolve, reject });
      postWaiting();
    });
  },
  /** Has further calls wait here, where each costs less than outside. */
  allowInFlight(calls) {
    mostInFlight = Math.min(calls, maxConcurrentCalls);
    postWaiting();
  },
  ask(name, argument) {
    const { json, error } = parse(post("ask", ++lastId, name, stringify(argument)));
    if (error) throw errorFrom(error);
    return json === undefined ? undefined : parse(json);
  },
  send(name, argument) {
    post("send", 0, name, stringify(argument));
  },
  /** A value as a person or a model is shown it. */
  format(value) {
    if (typeof value === "string") return value;
    const visible = (_key, each) => {
      if (each instanceof Error || typeof each === "bigint") return String(each);
      return each instanceof Set || each instanceof Map ? [...each] : each;
    };
    return value instanceof Error ? String(value) : (stringify(value, visible) ?? String(value));
  },
  /** A prelude may change what becomes of the script's return value. */
  returned: (value) => value,
};

function answer(id, json, failure) {
  const { site, finish = (value) => value, resolve, reject } = inFlight.get(id);
  inFlight.delete(id);
  if (failure === undefined) resolve(finish(json === undefined ? undefined : parse(json)));
  else reject(Object.assign(errorFrom(parse(failure)), { stack: site.stack }));
  postWaiting();
}

async function run(prelude, script) {
  prelude(host);
  try {
    return stringify(await host.returned(await script()));
  } catch (thrown) {
    throw thrown instanceof Error ? thrown : { name: "Error", message: host.format(thrown) };
  }
}

this.answer = answer;
this.run = run;
