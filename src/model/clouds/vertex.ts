import { ModelError } from "../errors.ts";
import { googleRegion } from "../providers.ts";
import type { Route } from "../types.ts";
import { type Account, CloudCredentials, type GoogleCredentials } from "./credentials.ts";
import { pathPart, takenApart } from "./rewriting.ts";

/** Claude on Vertex AI. A request that has no access token as its key gets one from the user's Google credentials. */
export function vertexRoute(account: Account): Route {
  const { env, hide } = account;
  const chain = new CloudCredentials<GoogleCredentials>("google", account);
  return async (given, send) => {
    const { base, model, headers, body } = takenApart(given);
    const sendWith = (credentials: GoogleCredentials): Promise<Response> => {
      const project = env.ANTHROPIC_VERTEX_PROJECT_ID || credentials.project;
      if (!project) throw new ModelError("auth", "The credentials name no project. Set ANTHROPIC_VERTEX_PROJECT_ID.");
      const token = credentials.headers.authorization?.replace("Bearer ", "");
      if (token) hide(token);
      const place = `projects/${pathPart(project)}/locations/${pathPart(googleRegion(env))}`;
      return send({
        ...given,
        url: `${base}/${place}/publishers/anthropic/models/${model}:${body.stream ? "streamRawPredict" : "rawPredict"}`,
        headers: new Headers({ ...credentials.headers, ...Object.fromEntries(headers) }),
        body: JSON.stringify(body),
      });
    };
    return headers.has("authorization") ? sendWith({ headers: {} }) : chain.use(given.signal, sendWith);
  };
}
