import { type GivenSchema, inputOf } from "../protocol/program/given-schema.ts";
import { messageOf } from "../system/errors.ts";
import { schemaProblem } from "./schema-problem.ts";

export function givenSchemaProblem(given: GivenSchema): string | undefined {
  try {
    return schemaProblem(inputOf(given).parameters);
  } catch (error) {
    return messageOf(error).replace(/^It must/, "Its parameters must");
  }
}
