import { ModelError } from "../../model/errors.ts";
import type { Endpoint } from "../../model/http.ts";
import { PROVIDERS } from "../../model/providers.ts";
import { listRemoteModels } from "../../model/remote-models.ts";
import type { ModelInfo } from "../../model/types.ts";
import type { Question } from "../../protocol/shapes.ts";
import { updateUserConfig, userFile } from "../../settings/config.ts";
import { isHttpUrl } from "../../settings/config-schema.ts";
import { keyProblem } from "../../settings/credentials.ts";
import { messageOf } from "../../system/errors.ts";
import { count, redact } from "../../system/text.ts";
import type { ConversationContext } from "../feature.ts";
import { describeModel } from "./choices.ts";
import type { ConversationCommand } from "./command.ts";

const OWN_SERVER = "(own server)";

const MAX_MODELS_KEPT = 200;

class Dismissed extends Error {}

/** The questions that lead from nothing to a model that works. It needs no session, so it also serves the first run. */
class ProviderSetup {
  readonly #conversation: ConversationContext;
  readonly #signal: AbortSignal;

  constructor(conversation: ConversationContext, signal: AbortSignal) {
    this.#conversation = conversation;
    this.#signal = signal;
  }

  pickProvider(): Promise<string> {
    const { models, settings } = this.#conversation;
    const options = models.providerIds.map((id) => {
      const provider = models.provider(id);
      const { name, needsKey, baseUrl } = provider;
      const source = settings.credentials.sourceOf(id)?.from;
      return {
        value: id,
        label: name,
        description: source
          ? `key from ${source}`
          : needsKey
            ? ""
            : (models.keyOrigin(provider) ?? new URL(baseUrl).host),
      };
    });
    const own = { value: OWN_SERVER, label: "Another server", description: "a local or OpenAI-compatible URL" };
    return this.#ask({ title: "Choose a provider", options: options.toSpliced(2, 0, own) });
  }

  /** Saves the key, the address and the default model, and gives the model's name. */
  async connect(choice: string): Promise<string> {
    const { models, settings, services } = this.#conversation;
    const { config, credentials, dirs } = settings;
    const known = choice === OWN_SERVER ? undefined : models.provider(choice);
    if (known?.lacks) throw new Error(`${known.name} has no address. Set ${known.lacks}, and start ama again.`);
    const baseUrl = known?.baseUrl ?? (await this.#askAddress());
    const id = known?.id ?? this.#nameFor(baseUrl);
    const headers = known?.headers && (await models.resolve(`${id}/models`)).headers;
    const endpoint: Endpoint = {
      api: known?.api ?? "openai-completions",
      baseUrl,
      headers,
      compat: known?.compat ?? {},
      proxies: settings.env,
    };
    const oldKey = await credentials.keyFor(id, services.processes);
    let newKey = known?.needsKey ? await this.#askKey(known.name, oldKey !== undefined) : undefined;
    let offered = (known?.needsKey || known?.cloud) && known.models.length ? known.models : undefined;
    while (!offered) {
      try {
        offered = await listRemoteModels({ ...endpoint, apiKey: newKey ?? oldKey }, this.#signal);
      } catch (error) {
        const kind = error instanceof ModelError ? error.kind : undefined;
        if (kind === "auth")
          newKey = await this.#askKey(new URL(baseUrl).host, false, newKey && "It refused that key.");
        else if (kind === "not-found") offered = known?.models ?? [];
        else throw new Error(`${new URL(baseUrl).host} could not be asked for its models: ${messageOf(error)}`);
      }
    }
    const model = await this.#pickModel(offered);
    if (newKey) await credentials.store(id, newKey);
    const own = config.providers?.[id];
    if (newKey && own?.apiKey)
      this.warn(`providers.${id}.apiKey in config.json is used first. Remove it to use this key.`);

    // A hosted provider may list hundreds, which the catalogue knows.
    const others = known?.needsKey || known?.cloud ? [] : offered.slice(0, MAX_MODELS_KEPT);
    const listed = [...(known?.models ?? []), ...(own?.models ?? [])].map((each) => each.id);
    const fresh = [...new Set([model, ...others])].filter((each) => !listed.includes(each.id));
    const added = { ...(!known && { baseUrl }), ...(fresh.length && { models: [...(own?.models ?? []), ...fresh] }) };
    const changes = Object.entries(added).map(([key, value]) => ({ path: ["providers", id, key], value }));
    config.defaultModel = `${id}/${model.id}`;
    if (changes.length) config.providers = { ...config.providers, [id]: { ...own, ...added } };
    try {
      await updateUserConfig(dirs, [...changes, { path: ["defaultModel"], value: config.defaultModel }]);
      const more = others.filter((each) => each !== model).length;
      const facts = [
        `Set up ${config.defaultModel} at ${new URL(baseUrl).host} as the default model, in ${userFile(dirs, "config.json")}.`,
        newKey && `The key is in ${credentials.authFile}.`,
        more && `/model switches to the server's ${count(more, "other model")}.`,
      ];
      this.#conversation.events.emit({ type: "notification", level: "info", message: facts.filter(Boolean).join(" ") });
    } catch (error) {
      this.warn(`The choice holds only until ama exits: ${messageOf(error)}`);
    }
    return config.defaultModel;
  }

  warn(message: string): void {
    const { events, services } = this.#conversation;
    events.emit({ type: "notification", level: "warn", message: redact(message, services.secrets) });
  }

  async #ask(question: Question): Promise<string> {
    const answer = await this.#conversation.services.attendant.ask(question, this.#signal);
    if (answer === undefined) throw new Dismissed();
    return answer.trim();
  }

  async #askAddress(problem = ""): Promise<string> {
    const body = `${problem} For example: \`http://127.0.0.1:8080/v1\``.trim();
    const typed = await this.#ask({ title: "The server's address", body, options: [], freeText: true });
    const isLocal = /^(?:localhost|[\d.]+|\[.*\]|[\w-]+)(?::\d+)?(?:\/|$)/i.test(typed);
    const address = typed.includes("://") ? typed : `${isLocal ? "http" : "https"}://${typed}`;
    if (!isHttpUrl(address)) return this.#askAddress("That is not an http or https address.");
    const { origin, pathname } = new URL(address);
    return origin + (pathname.replace(/(?:\/chat\/completions|\/models)?\/*$/, "") || "/v1");
  }

  /** Undefined keeps the key that there is. */
  async #askKey(owner: string, hasOne: boolean, problem = ""): Promise<string | undefined> {
    const { credentials } = this.#conversation.settings;
    if (hasOne) {
      const options = [
        { value: "keep", label: "Keep it" },
        { value: "replace", label: "Paste another" },
      ];
      if ((await this.#ask({ title: `There is a key for ${owner}`, options })) === "keep") return undefined;
    }
    const body = `${problem} It is not shown, and is kept in \`${credentials.authFile ?? "auth.json"}\`.`.trim();
    const key = await this.#ask({
      title: `Paste the key for ${owner}`,
      body,
      options: [],
      freeText: true,
      secret: true,
    });
    const fault = keyProblem(key);
    if (fault) return this.#askKey(owner, false, fault);
    credentials.secrets.add(key);
    return key;
  }

  async #pickModel(offered: ModelInfo[]): Promise<ModelInfo> {
    if (offered[0] && offered.length === 1) return offered[0];
    const options = offered.map((model) => ({ value: model.id, label: model.id, description: describeModel(model) }));
    const id = await this.#ask({
      title: offered.length ? "Choose a model" : "The model's id",
      options,
      freeText: true,
    });
    return offered.find((model) => model.id === id) ?? { id };
  }

  /** An entry that is there for another address keeps its name, and with it its key. */
  #nameFor(baseUrl: string): string {
    const { hostname } = new URL(baseUrl);
    const { config, credentials } = this.#conversation.settings;
    const stem = /^(?:localhost|127\.|\[::1\])/.test(hostname) ? "local" : hostname.replace(/\W+/g, "-");
    for (let number = 1; ; number++) {
      const name = number === 1 ? stem : `${stem}-${number}`;
      const taken = config.providers?.[name] || Object.hasOwn(PROVIDERS, name) || credentials.isStored(name);
      if (!taken || config.providers?.[name]?.baseUrl === baseUrl) return name;
    }
  }
}

/** Asks until a provider is set up, and gives `provider/id`. Undefined when the first question is dismissed. */
export async function setUpProvider(
  conversation: ConversationContext,
  signal: AbortSignal,
  named?: string,
): Promise<string | undefined> {
  const setup = new ProviderSetup(conversation, signal);
  while (!signal.aborted) {
    let choice = named;
    try {
      choice ??= await setup.pickProvider();
      return await setup.connect(choice);
    } catch (error) {
      const dismissed = error instanceof Dismissed || signal.aborted;
      if (dismissed && (named || !choice)) break;
      if (named || !choice) throw error;
      if (!dismissed) setup.warn(messageOf(error));
    }
  }
  return undefined;
}

export const login: ConversationCommand = async (conversation, args, signal) => {
  if (!conversation.services.attendant.present) throw new Error("There is nobody to ask for a key. Use: ama auth set");
  const model = await setUpProvider(conversation, signal, args || undefined);
  if (!model) return { text: "Nothing was changed." };
  await conversation.setModel(model);
  return { text: `The model is ${model}, now and in new sessions.` };
};
