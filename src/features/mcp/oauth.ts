import {
  AuthorizationServerMismatchError,
  type AuthProvider,
  auth,
  ClientCredentialsProvider,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  InsufficientScopeError,
  type OAuthClientProvider,
  PrivateKeyJwtProvider,
  SdkHttpError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { describeFetchFailure } from "../../model/errors.ts";
import { routedFetch } from "../../system/network/routing.ts";
import type { Env } from "../../system/paths.ts";
import type { ServerConfig } from "./config.ts";
import { NO_LOGGER } from "./connect.ts";
import type { Login, TokenStore } from "./token-store.ts";

const REQUEST_TIMEOUT_MS = 30_000;

/** Not the transport's own, which would add the server's configured headers for the authorization server to see. */
export const authFetch =
  (env: Env): FetchLike =>
  (url, init) =>
    routedFetch(env, url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });

/** What a server said when it refused a request. */
export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: URL;
}

/** The part of the code flow that a login and a refresh have in common. What it obtains is put into `login`. */
export function codeFlowProvider({ oauth = {} }: ServerConfig, login: Login, redirectUrl: string): OAuthClientProvider {
  let verifier = "";
  return {
    redirectUrl,
    sdkLogger: NO_LOGGER,
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: {
      client_name: "ama",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: oauth.clientId ? undefined : "none",
    },
    clientInformation: () =>
      oauth.clientId
        ? { client_id: oauth.clientId, client_secret: oauth.clientSecret, issuer: login.client?.issuer }
        : login.client,
    tokens: () => login.tokens,
    saveTokens(tokens) {
      login.tokens = tokens;
    },
    saveCodeVerifier(value) {
      verifier = value;
    },
    codeVerifier: () => verifier,
    redirectToAuthorization() {},
    invalidateCredentials(scope) {
      if (scope === "tokens" || scope === "all") login.tokens = undefined;
    },
  };
}

function machineProvider({ oauth = {} }: ServerConfig): OAuthClientProvider {
  const { clientId, clientSecret, privateKey, algorithm = "RS256", scope } = oauth;
  const common = { scope, clientName: "ama", logger: NO_LOGGER };
  if (clientId && privateKey) return new PrivateKeyJwtProvider({ ...common, clientId, privateKey, algorithm });
  if (clientId && clientSecret) return new ClientCredentialsProvider({ ...common, clientId, clientSecret });
  throw new Error('its "client_credentials" grant needs "clientId", and "clientSecret" or "privateKey"');
}

export const hasOwnAuthorization = ({ headers = {} }: ServerConfig): boolean =>
  Object.keys(headers).some((name) => name.toLowerCase() === "authorization");

/** Gives one server its token, and renews that where it can be done with nobody there. It never opens a browser. */
export class Authorizer implements AuthProvider {
  readonly #config: ServerConfig;
  readonly #url: string;
  readonly #fetch: FetchLike;
  readonly #store: TokenStore;
  readonly #machine: OAuthClientProvider | undefined;
  #lastSent: string | undefined;
  #renewing: Promise<void> | undefined;

  constructor(config: ServerConfig, store: TokenStore, env: Env) {
    this.#fetch = authFetch(env);
    this.#config = config;
    this.#url = config.url ?? "";
    this.#store = store;
    this.#machine = config.oauth?.grant === "client_credentials" ? machineProvider(config) : undefined;
  }

  async token(): Promise<string | undefined> {
    const tokens = await (this.#machine ? this.#machine.tokens() : (await this.#store.read(this.#url)).tokens);
    this.#store.hide({ tokens });
    this.#lastSent = tokens?.access_token;
    return this.#lastSent;
  }

  onUnauthorized({ response }: { response: Response }): Promise<void> {
    const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
    this.#renewing ??= this.#renew({ scope, resourceMetadataUrl }).finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  /** Whether a login would mend this failure. A scope that it asks for is kept for that login. */
  async needsLogin(error: unknown): Promise<boolean> {
    if (this.#machine) return false;
    if (error instanceof InsufficientScopeError) await this.#want(error.requiredScope);
    return (
      error instanceof InsufficientScopeError ||
      error instanceof UnauthorizedError ||
      error instanceof AuthorizationServerMismatchError ||
      (error instanceof SdkHttpError && error.status === 401)
    );
  }

  async #want(scope: string | undefined): Promise<void> {
    if (!scope) return;
    const { wantedScope: earlier, tokens } = await this.#store.read(this.#url);
    const wantedScope = computeScopeUnion(earlier, tokens?.scope, scope);
    // Where nothing can be stored, no login could follow either.
    if (wantedScope !== earlier) await this.#store.update(this.#url, { wantedScope }).catch(() => {});
  }

  async #renew(challenge: Challenge): Promise<void> {
    if (this.#machine)
      return void (await auth(this.#machine, { serverUrl: this.#url, ...challenge, fetchFn: this.#fetch }));
    const refused = this.#lastSent;
    const renewed =
      refused !== undefined &&
      (await this.#store.exclusively(async () => {
        const login = await this.#store.read(this.#url);
        const before = login.tokens;
        if (before && before.access_token !== refused) return true;
        if (!before?.refresh_token || !login.client) return false;
        return this.#refresh(login, challenge);
      }));
    if (renewed) return;
    await this.#want(challenge.scope);
    throw new UnauthorizedError();
  }

  /** False when the login is dead. The library gives that answer for an outage too, so each request is watched. */
  async #refresh(login: Login, challenge: Challenge): Promise<boolean> {
    const before = login.tokens;
    let outage: string | undefined;
    const fetchFn: FetchLike = async (url, init) => {
      const { origin } = new URL(url);
      const response = await this.#fetch(url, init).catch((error: unknown) => {
        outage = `${origin} could not be reached (${describeFetchFailure(error)})`;
        throw error;
      });
      if (response.status >= 500 || [408, 429].includes(response.status))
        outage = `${origin} answered ${response.status}`;
      return response;
    };
    // The address is never used: a refresh that fails ends here, in place of going to a browser.
    const provider = codeFlowProvider(this.#config, login, "http://127.0.0.1/callback");
    const result = await auth(provider, { serverUrl: this.#url, ...challenge, fetchFn }).catch((error: unknown) => {
      if (!outage) throw error;
    });
    if (result !== "AUTHORIZED" && outage && login.tokens)
      throw new Error(`its login could not be renewed, because ${outage}. The login is kept, so try again later`);
    if (login.tokens !== before) await this.#store.update(this.#url, { tokens: login.tokens });
    return result === "AUTHORIZED";
  }
}
