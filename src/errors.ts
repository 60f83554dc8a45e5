/** Why a call was refused. Later versions may add codes. */
export type SceneErrorCode =
  | "INVALID_ARGUMENT"
  | "NEEDS_3D"
  | "DESTROYED"
  | "DISPOSED"
  | "CYCLE"
  | "FOREIGN_NODE"
  | "SINGULAR"
  | "CAPACITY"
  | "STALE_VIEWS"
  | "MISSING_RIG"
  | "BAD_SNAPSHOT"
  | "WASM_UNAVAILABLE";

/** What every refused call throws. The call has changed nothing. */
export class SceneError extends Error {
  override readonly name = "SceneError";
  readonly code: SceneErrorCode;

  constructor(code: SceneErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
