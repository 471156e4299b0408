import { Sha256 } from "@smithy/core/checksum";
import { EventStreamCodec, getChunkedStream } from "@smithy/core/event-streams";
import { SignatureV4 } from "@smithy/signature-v4";
import { awsRegion } from "../providers.ts";
import type { Outgoing, Route } from "../types.ts";
import { type Account, type AwsCredentials, CloudCredentials } from "./credentials.ts";
import { takenApart } from "./rewriting.ts";

async function signed(request: Outgoing, region: string, credentials: AwsCredentials): Promise<Outgoing> {
  const { protocol, host, hostname, pathname: path } = new URL(request.url);
  const signer = new SignatureV4({ service: "bedrock", region, credentials, sha256: Sha256 });
  const unsigned = { ...Object.fromEntries(request.headers), host };
  const { headers } = await signer.sign({
    method: "POST",
    protocol,
    hostname,
    path,
    headers: unsigned,
    body: request.body,
  });
  return { ...request, headers: new Headers(headers) };
}

/** AWS's binary frames, as the server-sent events that they carry. */
async function* eventsIn(body: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
  const codec = new EventStreamCodec(text, (words: string) => new TextEncoder().encode(words));
  for await (const frame of getChunkedStream(body)) {
    const { headers, body: payload } = codec.decode(frame);
    const type = headers[":exception-type"]?.value ?? headers[":error-code"]?.value;
    const { bytes = "", message = headers[":error-message"]?.value } = JSON.parse(text(payload) || "{}");
    const event = type
      ? { type: "error", error: { type, message } }
      : bytes && JSON.parse(text(Buffer.from(bytes, "base64")));
    if (event) yield `data: ${JSON.stringify(event)}\n\n`;
  }
}

function unframed(response: Response): Response {
  if (!response.body || !response.headers.get("content-type")?.includes("vnd.amazon.eventstream")) return response;
  const events = eventsIn(response.body);
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value, done } = await events.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    cancel: async () => void (await events.return(undefined)),
  });
  return new Response(stream, { status: response.status, headers: { "content-type": "text/event-stream" } });
}

/** Claude on Bedrock. A request that has no key is signed with the user's AWS credentials. */
export function bedrockRoute(account: Account): Route {
  const { env, hide } = account;
  const chain = new CloudCredentials<AwsCredentials>("aws", account);
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  return async (given, send) => {
    const { base, model, headers, body } = takenApart(given);
    const { stream, ...fields } = body;
    const request = {
      ...given,
      url: `${base}/model/${model}/${stream ? "invoke-with-response-stream" : "invoke"}`,
      headers,
      body: JSON.stringify({ anthropic_beta: headers.get("anthropic-beta")?.split(/\s*,\s*/), ...fields }),
    };
    const sendSigned = async (credentials: AwsCredentials): Promise<Response> => {
      for (const secret of [credentials.secretAccessKey, credentials.sessionToken]) if (secret) hide(secret);
      return send(await signed(request, awsRegion(env), credentials));
    };
    if (headers.has("authorization")) return unframed(await send(request));
    if (accessKeyId && secretAccessKey)
      return unframed(await sendSigned({ accessKeyId, secretAccessKey, sessionToken }));
    return unframed(await chain.use(given.signal, sendSigned));
  };
}
