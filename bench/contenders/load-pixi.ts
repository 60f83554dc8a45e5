// PixiJS reads `navigator` as it loads, and Node 20 has none.
globalThis.navigator ??= { userAgent: "" } as Navigator;

export const PIXI = await import("pixi.js");
