// What every scene needs. These exports are private to the package.

export * from "./derive/exports";
export * from "./draw/exports";
export * from "./graph/exports";
export * from "./local/exports";
export * from "./math/exports";
export * from "./pose/exports";
export * from "./propagate/exports";
export * from "./snapshot/exports";
