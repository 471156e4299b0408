import type { JsonSchema } from "../../model/types.ts";
import { messageOf } from "../../system/errors.ts";
import { parseQuickly } from "../../system/formats/settings-file.ts";
import { isRecord } from "../../system/records.ts";
import { usageError } from "../arguments.ts";
import type { Invocation } from "../command.ts";
import { readFlagFile } from "../session-flags.ts";

export async function schemaFromFlag(invocation: Invocation): Promise<JsonSchema | undefined> {
  const source = invocation.args.text("json-schema");
  if (source === undefined) return undefined;
  const { usableSchema } = await import("../../tools/usable-schema.ts");
  const text = source.trimStart().startsWith("{") ? source : readFlagFile("--json-schema", source, invocation);
  try {
    const schema = parseQuickly(text)?.value;
    if (!isRecord(schema)) throw new Error("A schema is one JSON object. Check its quotes, commas and braces.");
    return usableSchema(schema);
  } catch (error) {
    throw usageError(`--json-schema: ${source} is not a usable JSON Schema. ${messageOf(error)}`);
  }
}
