import type { StoredOAuthClientInformation, StoredOAuthTokens } from "@modelcontextprotocol/client";
import * as z from "zod/mini";
import { AmaError, EXIT } from "../../system/errors.ts";
import { readSettings, updateSettings } from "../../system/formats/settings-file.ts";

/** What a login to one server has left. */
export interface Login {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  /** What the server has asked for since, and the next login should request. */
  wantedScope?: string;
}

const loginSchema = z.strictObject({
  client: z.optional(z.looseObject({ client_id: z.string() })),
  tokens: z.optional(z.looseObject({ access_token: z.string(), token_type: z.string() })),
  wantedScope: z.optional(z.string()),
});

const fileSchema = z.strictObject({
  version: z.optional(z.literal(1)),
  servers: z.optional(z.record(z.string(), loginSchema)),
});

/** mcp-auth.json. Logins are kept by address, so that a project cannot borrow one by reusing a server's name. */
export class TokenStore {
  readonly #file: string | undefined;
  readonly #secrets: Set<string>;

  constructor(file: string | undefined, secrets: Set<string>) {
    this.#file = file;
    this.#secrets = secrets;
  }

  /** Read each time, since another process may have logged in or refreshed. */
  async read(url: string): Promise<Login> {
    const stored = this.#file ? await readSettings(this.#file, fileSchema) : undefined;
    const login = (stored?.servers?.[url] ?? {}) as Login;
    this.hide(login);
    return login;
  }

  /** Lays `change` over what is stored, or with undefined forgets the server. */
  async update(url: string, change: Login | undefined): Promise<void> {
    if (change) this.hide(change);
    const changes = change
      ? Object.entries(change).map(([key, value]) => ({ path: ["servers", url, key], value }))
      : [{ path: ["servers", url], value: undefined }];
    await updateSettings(this.#requireFile(), fileSchema, () => changes, 0o600);
  }

  /** A refresh token may be good for one use, so only one process at a time may spend it. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    return (await import("../../system/lock.ts")).withLock(`${this.#requireFile()}.refresh.lock`, work, 60_000);
  }

  hide({ tokens, client }: Login): void {
    for (const secret of [tokens?.access_token, tokens?.refresh_token, client?.client_secret])
      if (secret) this.#secrets.add(secret);
  }

  #requireFile(): string {
    if (!this.#file) throw new AmaError(EXIT.config, "There is no home folder to keep logins in. Set AMA_CONFIG_DIR.");
    return this.#file;
  }
}
