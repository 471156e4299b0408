// Each cloud's request beside the one that its maker's library sends. Every address is a mock's, the token endpoint's
// too, and the libraries are told not to look for a metadata server.
import { expect, setSystemTime, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { AnthropicBedrock, AnthropicBedrockMantle } from "@anthropic-ai/bedrock-sdk";
import { AnthropicFoundry } from "@anthropic-ai/foundry-sdk";
import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { EventStreamCodec } from "@smithy/core/event-streams";
import { OpenAI } from "openai";
import { afterTest } from "../support/cleanup.ts";
import { readText, writeFiles } from "../support/files.ts";
import { createWorld, KEY } from "../support/world.ts";

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);
const frame = (headers: Record<string, string>, payload: object) =>
  codec.encode({
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, { type: "string", value }])),
    body: Buffer.from(JSON.stringify(payload)),
  });
const framed = (frames: Uint8Array[]) =>
  new Response(Buffer.concat(frames), { headers: { "content-type": "application/vnd.amazon.eventstream" } });

const ASSUMED_ROLE = `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASIAROLE</AccessKeyId>
<SecretAccessKey>secret-of-the-role</SecretAccessKey><SessionToken>token-of-the-role</SessionToken>
<Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`;

/** A cloud in front of the strict model server. `faults` answer the first requests. */
async function startCloud(variables: (url: string) => Record<string, string>, faults: Response[] = []) {
  const world = await createWorld({ script: () => ({ text: "Hi" }) });
  writeFiles(world.configDir, { "config.json": {} });
  const seen: { path: string; headers: Record<string, string>; text: string; body: any }[] = [];
  const tokens: string[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const [{ pathname: path }, text] = [new URL(request.url), await request.text()];
      if (path === "/token")
        return Response.json({ access_token: `ya29.token-number-${tokens.push(text)}`, expires_in: 3600 });
      if (path.startsWith("/sts")) return new Response(ASSUMED_ROLE);
      const body = JSON.parse(text);
      seen.push({ path, headers: request.headers.toJSON(), text, body });
      if (faults.length) return faults.shift()!;
      const inner = path.endsWith("/responses") ? "responses" : "messages";
      const reply = await fetch(`${world.server.url}/v1/${inner}`, {
        method: "POST",
        body: JSON.stringify({ model: "m", stream: true, ...body }),
      });
      if (!path.endsWith("response-stream")) return reply;
      const events = [...(await reply.text()).matchAll(/^data: (.*)/gm)];
      return framed(
        events.map(([, data]) => frame({ ":message-type": "event", ":event-type": "chunk" }, { bytes: btoa(data!) })),
      );
    },
  });
  afterTest(() => server.stop(true));
  const url = server.url.origin;
  const shutIn = {
    AWS_EC2_METADATA_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
    HTTPS_PROXY: url,
    HTTP_PROXY: url,
  };
  Object.assign(world.env, shutIn, variables(url));
  return { world, url, seen, tokens };
}

type Seen = Awaited<ReturnType<typeof startCloud>>["seen"];

/** Has a library send what ama was asked to, and compares the two requests. */
async function expectSameAs(seen: Seen, model: string, create: (body: any, options: any) => Promise<any>) {
  const { anthropic_version: _version, anthropic_beta: _beta, ...fields } = seen.at(-1)!.body;
  const beta = seen.at(-1)!.headers["anthropic-beta"];
  const stream = await create({ ...fields, model, stream: true }, { headers: beta && { "anthropic-beta": beta } });
  expect((await Array.fromAsync(stream)).length).toBeGreaterThan(2);
  const [ours, theirs] = seen.slice(-2).map(({ path, body, headers }) => ({
    path,
    body,
    authorization: headers.authorization?.replace(/, SignedHeaders.*/, ""),
    rest: ["x-api-key", "api-key", "anthropic-version", "anthropic-beta", "content-type", "x-amz-security-token"].map(
      (name) => headers[name],
    ),
  }));
  expect(ours).toEqual(theirs!);
}

const AWS = { accessKeyId: "AKIDEXAMPLE", secret: "dummy/secret/key/0123456789", token: "dummy-session-token-0123" };

/** Signature version 4, worked out here from what arrived. */
function isSignedWith(secret: string, { path, headers, text }: Seen[number]): boolean {
  const [, scope, names, signature] = /Credential=\w+\/(.*), SignedHeaders=(.*), Signature=(.*)/.exec(
    headers.authorization!,
  )!;
  const hash = (data: string) => Bun.SHA256.hash(data, "hex");
  const hmac = (key: string | Buffer, data: string) => new Bun.CryptoHasher("sha256", key).update(data).digest();
  const lines = names!.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = ["POST", path.split("/").map(encodeURIComponent).join("/"), "", lines.join(""), names, hash(text)];
  const key = scope!.split("/").reduce<string | Buffer>(hmac, `AWS4${secret}`);
  const toSign = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash(canonical.join("\n"))].join("\n");
  return hmac(key, toSign).toString("hex") === signature;
}

test("Azure OpenAI", async () => {
  const { world, url, seen } = await startCloud((url) => ({
    AZURE_OPENAI_ENDPOINT: `${url}/`,
    AZURE_OPENAI_API_KEY: KEY,
  }));
  expect((await world.print("Go", ["--model", "azure/my-deployment"])).result.text).toBe("Hi");
  const { responses } = new OpenAI({ baseURL: `${url}/openai/v1/`, apiKey: KEY });
  await expectSameAs(seen, "my-deployment", responses.create.bind(responses));
});

test("a cloud with no address says which variable gives it", async () => {
  const { world } = await startCloud(() => ({ AZURE_OPENAI_API_KEY: KEY }));
  expect(await world.print("Go", ["--model", "azure/x"])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("Set AZURE_OPENAI_ENDPOINT"),
  });
});

test("Foundry, which its variables alone choose", async () => {
  const { world, url, seen } = await startCloud((url) => ({
    ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic/`,
    ANTHROPIC_FOUNDRY_API_KEY: KEY,
  }));
  expect((await world.print("Go")).result).toMatchObject({ text: "Hi", costUsd: expect.any(Number) });
  const { messages } = new AnthropicFoundry({ baseURL: `${url}/anthropic/`, apiKey: KEY });
  await expectSameAs(seen, "claude-sonnet-5-5", messages.create.bind(messages));
});

test("Bedrock and Mantle with a bearer token", async () => {
  const { world, url, seen } = await startCloud((url) => ({
    AWS_BEARER_TOKEN_BEDROCK: KEY,
    ANTHROPIC_BEDROCK_BASE_URL: url,
    ANTHROPIC_BEDROCK_MANTLE_BASE_URL: `${url}/anthropic`,
    AWS_BEDROCK_BASE_URL: `${url}/openai/v1`,
  }));
  const options = { apiKey: KEY, awsRegion: "us-east-1" };
  const { responses } = new OpenAI({ baseURL: `${url}/openai/v1`, apiKey: KEY });
  for (const [model, resource] of [
    ["bedrock/global.anthropic.claude-opus-5-6", new AnthropicBedrock({ ...options, baseURL: url }).messages],
    [
      "mantle/anthropic.claude-opus-5-5",
      new AnthropicBedrockMantle({ ...options, baseURL: `${url}/anthropic` }).messages,
    ],
    ["mantle-openai/openai.gpt-6.2-sol", responses],
  ] as const) {
    expect(await (await world.open({ model })).session.prompt("Go")).toMatchObject({
      text: "Hi",
      costUsd: expect.any(Number),
    });
    await expectSameAs(seen, model.split("/")[1]!, resource.create.bind(resource));
  }
});

test.each([
  "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
  "arn:aws:bedrock:eu-west-1:1:application-inference-profile/x",
])("Bedrock signs a request for %s", async (model) => {
  setSystemTime(new Date("2026-06-01T12:00:00Z"));
  afterTest(() => void setSystemTime());
  const { world, url, seen } = await startCloud((url) => ({
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: AWS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: AWS.secret,
    AWS_SESSION_TOKEN: AWS.token,
  }));
  expect(await (await world.open({ model: `bedrock/${model}` })).session.prompt("Grüße")).toMatchObject({ text: "Hi" });
  const keys = { awsAccessKey: AWS.accessKeyId, awsSecretKey: AWS.secret, awsSessionToken: AWS.token };
  const { messages } = new AnthropicBedrock({ baseURL: url, awsRegion: "eu-west-1", apiKey: null as any, ...keys });
  await expectSameAs(seen, model, messages.create.bind(messages));
  expect(seen.map((request) => isSignedWith(AWS.secret, request))).toEqual([true, true]);
});

test("the binary signs with the profile that its environment names, and retries a throttled stream", async () => {
  const throttled = frame(
    { ":message-type": "exception", ":exception-type": "throttlingException" },
    { message: "Slow." },
  );
  const { world, seen } = await startCloud(
    (url) => ({ ANTHROPIC_BEDROCK_BASE_URL: url, AWS_PROFILE: "work" }),
    [framed([throttled])],
  );
  writeFiles(world.home, {
    ".aws/credentials": `[work]\naws_access_key_id=${AWS.accessKeyId}\naws_secret_access_key=${AWS.secret}\n`,
  });
  expect((await world.print("Go")).result).toMatchObject({ text: "Hi", model: expect.anything() });
  expect(seen.map((request) => isSignedWith(AWS.secret, request))).toEqual([true, true]);
  const missing = await world.print("Go", [], { env: { AWS_PROFILE: "none" } });
  expect(missing.result).toMatchObject({ errorKind: "auth", error: expect.stringContaining("No AWS credentials") });
});

test("the binary takes on a role, and uses a person's Google login", async () => {
  const { world, url, seen } = await startCloud((url) => ({
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_ENDPOINT_URL: `${url}/sts`,
    AWS_PROFILE: "role",
    ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
    ANTHROPIC_VERTEX_PROJECT_ID: "acme",
  }));
  const login = { client_id: "id", client_secret: "secret", refresh_token: "refresh", quota_project_id: "billed" };
  writeFiles(world.home, {
    ".aws/credentials": `[own]\naws_access_key_id=${AWS.accessKeyId}\naws_secret_access_key=${AWS.secret}\n`,
    ".aws/config": "[profile role]\nrole_arn=arn:aws:iam::1:role/r\nsource_profile=own\n",
    "login.json": { type: "authorized_user", ...login, token_uri: `${url}/token` },
  });
  expect((await world.print("Go")).result.text).toBe("Hi");
  expect(isSignedWith("secret-of-the-role", seen[0]!)).toBe(true);
  const env = { GOOGLE_APPLICATION_CREDENTIALS: join(world.home, "login.json") };
  expect((await world.print("Go", ["--model", "vertex/claude-opus-5-5"], { env })).result.text).toBe("Hi");
  expect(seen[1]!.headers).toMatchObject({
    authorization: "Bearer ya29.token-number-1",
    "x-goog-user-project": "billed",
  });
});

test("Vertex gets a token for a service account, keeps it, renews it once it is refused, and never logs it", async () => {
  const faults: Response[] = [];
  const { world, url, seen, tokens } = await startCloud(
    (url) => ({
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      ANTHROPIC_VERTEX_PROJECT_ID: "acme",
      CLOUD_ML_REGION: "us-east5",
    }),
    faults,
  );
  const private_key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  writeFiles(world.home, {
    "key.json": { type: "service_account", client_email: "a@example.invalid", private_key, token_uri: `${url}/token` },
  });
  Object.assign(world.env, { GOOGLE_APPLICATION_CREDENTIALS: join(world.home, "key.json") });
  const model = "claude-sonnet-4-5@20250929";
  const { session } = await world.open({ model: `vertex/${model}` });
  expect(await session.prompt("Go")).toMatchObject({ text: "Hi", costUsd: expect.any(Number) });
  await session.prompt("My token is ya29.token-number-1");
  expect([tokens.length, readText(session.log.file!).includes("ya29")]).toEqual([1, false]);
  const authClient: any = {
    getRequestHeaders: async () => new Headers({ authorization: "Bearer ya29.token-number-1" }),
  };
  const { messages } = new AnthropicVertex({ baseURL: `${url}/v1`, region: "us-east5", projectId: "acme", authClient });
  await expectSameAs(seen, model, messages.create.bind(messages));

  faults.push(Response.json([{ error: { code: 401, message: "Expired." } }], { status: 401 }));
  expect(await session.prompt("Again")).toMatchObject({ text: "Hi" });
  expect(seen.at(-1)!.headers.authorization).toBe("Bearer ya29.token-number-2");
  expect((await world.print("Go")).result.text).toBe("Hi");
});
