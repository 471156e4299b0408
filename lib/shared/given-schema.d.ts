/** A schema of zod 4, classic or mini, of whichever copy the program has. */
interface ZodSchema<T = unknown> {
  _zod: {
    output: T;
  };
}
/** How a program may describe a tool's input or a run's answer: as JSON Schema, or with zod. */
type GivenSchema<T = unknown> = Record<string, unknown> | ZodSchema<T>;
export { GivenSchema as t };