import { expect } from "vitest";
import { SceneError } from "worldmatrix";

/** `tolerance` is one number, or one for each entry. */
export function expectClose(actual, expected, tolerance = 1e-4) {
  const isClose = (value, i) => Math.abs(actual[i] - value) <= (tolerance[i] ?? tolerance);
  if (actual?.length === expected.length && Array.from(expected).every(isClose)) return;
  expect.fail(`[${actual}] is not within ${tolerance} of [${expected}]`);
}

/** Returns the error. */
export function expectRefusal(code, action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(SceneError);
    expect(error.code, error.message).toBe(code);
    return error;
  }
  expect.fail(`${action} did not throw ${code}`);
}

export function expectSameBytes(actual, expected) {
  const bytes = (view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  expect(bytes(actual).equals(bytes(expected))).toBe(true);
}
