/**
 * The key of a Scene method that makes the matrices fresh without closing the change set. It lets
 * `worldmatrix/worker`, a separate file, do so without the method being public.
 */
export const REFRESH = /* @__PURE__ */ Symbol.for("worldmatrix.refresh");
