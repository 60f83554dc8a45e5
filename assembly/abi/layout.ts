// What a scene tells its kernel, as imports: its kind, its traits, and the byte address of each array.
// The build writes these declarations from src/schema/layout.ts, which explains the names.

export * from "../../build/layout";
