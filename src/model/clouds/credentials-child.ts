// Prints a cloud's credentials as JSON. The makers' libraries read the process's environment and write to its terminal,
// so they get a process of their own, with the environment of the conversation that asks.
import { messageOf } from "../../system/errors.ts";
import { routedFetch } from "../../system/network/routing.ts";
import type { AwsCredentials, GoogleCredentials } from "./credentials.ts";

const GOOGLE_TOKEN_URL = "https://oauth2.googleapis.com/token";
const { env } = process;

async function aws(): Promise<AwsCredentials> {
  const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = await defaultProvider()();
  return { accessKeyId, secretAccessKey, sessionToken, expiresAt: expiration?.getTime() };
}

async function google(): Promise<GoogleCredentials> {
  const { GoogleAuth } = await import("google-auth-library");
  const file = env.GOOGLE_APPLICATION_CREDENTIALS;
  // A key names the address that it is good for, and the library would send it to the public one.
  const tokenUrl: string = (file && (await Bun.file(file).json()).token_uri) || GOOGLE_TOKEN_URL;
  const send = (url: string | URL, { method, headers, body, signal }: RequestInit = {}): Promise<Response> =>
    routedFetch(env, String(url) === GOOGLE_TOKEN_URL ? tokenUrl : url, { method, headers, body, signal });
  const auth = new GoogleAuth({
    scopes: "https://www.googleapis.com/auth/cloud-platform",
    projectId: env.ANTHROPIC_VERTEX_PROJECT_ID || undefined,
    clientOptions: { transporterOptions: { fetchImplementation: send as typeof fetch } },
  });
  const client = await auth.getClient();
  const headers = Object.fromEntries(await client.getRequestHeaders());
  const project = client.projectId ?? headers["x-goog-user-project"];
  return { headers, project, expiresAt: client.credentials.expiry_date ?? undefined };
}

try {
  const found = await (process.argv.at(-1) === "aws" ? aws() : google());
  await Bun.write(Bun.stdout, JSON.stringify(found));
  process.exit(0);
} catch (error) {
  await Bun.write(Bun.stdout, messageOf(error));
  process.exit(1);
}
