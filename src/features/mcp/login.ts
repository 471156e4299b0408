import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  InsufficientScopeError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { untilAborted } from "../../system/abort.ts";
import { codeOf } from "../../system/errors.ts";
import { openBrowser } from "../../system/processes/browser.ts";
import { oneLine } from "../../system/text.ts";
import type { ServerConfig } from "./config.ts";
import { type ConnectOptions, connectServer } from "./connect.ts";
import { authFetch, type Challenge, codeFlowProvider, hasOwnAuthorization } from "./oauth.ts";
import type { Login, TokenStore } from "./token-store.ts";

const LOGIN_TIMEOUT_MS = 600_000;

/** The person who logs in. */
export interface LoginDialog {
  signal: AbortSignal;
  /** Shows the address to open. It may give back the address that the browser ended at, where that is another machine. */
  show(url: string, over: AbortSignal): Promise<string | undefined>;
}

/** How the server refuses a visitor with no token. Some refuse only later, at a call. */
async function challengeOf(config: ServerConfig, options: ConnectOptions): Promise<Challenge> {
  let challenge: Challenge = {};
  const onUnauthorized = async ({ response }: { response: Response }): Promise<void> => {
    challenge = extractWWWAuthenticateParams(response);
    throw new UnauthorizedError();
  };
  try {
    const connection = await connectServer(config, {
      ...options,
      auth: { token: async () => undefined, onUnauthorized },
    });
    await connection.listTools().finally(() => connection.close());
  } catch (error) {
    if (error instanceof InsufficientScopeError)
      return { scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl };
    if (!(error instanceof UnauthorizedError)) throw error;
  }
  return challenge;
}

/** Listens on this machine alone, for the one answer that carries `state`. */
function listenForAnswer(
  port: number,
  state: string,
  onAnswer: (answer: URLSearchParams) => void,
): Bun.Server<undefined> {
  try {
    return Bun.serve({
      hostname: "127.0.0.1",
      port,
      fetch(request) {
        const { searchParams } = new URL(request.url);
        if (searchParams.get("state") !== state)
          return new Response("This is not the login in progress.", { status: 400 });
        onAnswer(searchParams);
        return new Response("You can close this page and go back to ama.");
      },
    });
  } catch (error) {
    throw codeOf(error) === "EADDRINUSE" ? new Error(`its "callbackPort" ${port} is in use`) : error;
  }
}

/** Runs OAuth's code flow for one server, and stores its tokens. An earlier login stays unless this one succeeds. */
export async function logIn(
  config: ServerConfig,
  store: TokenStore,
  options: Omit<ConnectOptions, "signal">,
  dialog: LoginDialog,
): Promise<void> {
  const { url: serverUrl, oauth = {} } = config;
  if (!serverUrl) throw new Error('it runs on this machine, and takes its keys from "env"');
  if (hasOwnAuthorization(config) || oauth.grant === "client_credentials")
    throw new Error("its entry already says how it is authorized");
  const finished = new AbortController();
  const signal = AbortSignal.any([dialog.signal, finished.signal, AbortSignal.timeout(LOGIN_TIMEOUT_MS)]);
  const { resourceMetadataUrl, scope: asked } = await challengeOf(config, { ...options, signal });
  const scope = computeScopeUnion(oauth.scope, asked, (await store.read(serverUrl)).wantedScope);
  const state = crypto.randomUUID();
  const answered = Promise.withResolvers<URLSearchParams>();
  const listener = listenForAnswer(oauth.callbackPort ?? 0, state, answered.resolve);

  // Each login registers anew, since the port differs and the authorization server may.
  const login: Login = {};
  let discovery: OAuthDiscoveryState | undefined;
  const provider: OAuthClientProvider = {
    ...codeFlowProvider(config, login, `http://127.0.0.1:${listener.port}/callback`),
    state: () => state,
    saveClientInformation(client) {
      login.client = oauth.clientId ? { client_id: client.client_id, issuer: client.issuer } : client;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(found) {
      discovery = found;
    },
    redirectToAuthorization({ href, protocol }) {
      if (!/^https?:$/.test(protocol)) throw new Error(`its login page is not on the web: ${oneLine(href, 100)}`);
      openBrowser(href, options.env);
      dialog
        .show(href, signal)
        .then((pasted) => {
          if (pasted === undefined) return;
          const answer = URL.parse(pasted.trim())?.searchParams;
          if (answer?.get("state") !== state) throw new Error("that is not the address that this login ended at");
          answered.resolve(answer);
        })
        .catch(answered.reject);
    },
  };
  const request = { serverUrl, resourceMetadataUrl, scope, fetchFn: authFetch(options.env) };
  try {
    const answer = await untilAborted(
      auth(provider, request).then(() => answered.promise),
      signal,
    );
    if (!answer) throw new Error(dialog.signal.aborted ? "it was interrupted" : "nothing came back in ten minutes");
    const authorizationCode = answer.get("code");
    if (!authorizationCode)
      throw new Error(
        `it was refused (${oneLine(answer.get("error_description") ?? answer.get("error") ?? "no code", 200)})`,
      );
    await auth(provider, { ...request, authorizationCode, iss: answer.get("iss") ?? undefined });
    await store.update(serverUrl, { ...login, wantedScope: scope });
  } finally {
    finished.abort();
    await listener.stop(true);
  }
}
