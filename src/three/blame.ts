import { SceneError } from "../errors.js";

/** What to throw for an error of the main entry: it then says which call and input led to it. */
export function blame(error: unknown, context: string): unknown {
  if (!(error instanceof SceneError) || error.message.startsWith(context)) return error;
  return new SceneError(error.code, `${context}: ${error.message}`, { cause: error });
}
