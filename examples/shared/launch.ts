// Starts a page's script, and puts the reason on the page if it cannot run.

import { find } from "./dom.js";

const NO_WEBGL2 =
  "This page draws with WebGL2, which this browser does not offer. Turn on hardware acceleration " +
  "in its settings, or try another browser. worldmatrix itself needs no WebGL, and the page " +
  "about coordinate spaces works without it.";

function showProblem(message: string): void {
  const box = document.querySelector(".problem") ?? document.createElement("p");
  box.className = "problem";
  box.setAttribute("role", "alert");
  box.textContent = message;
  find(".stage", HTMLElement).append(box);
  document.querySelector("aside")?.setAttribute("inert", "");
}

function hasWebGL2(): boolean {
  const gl = document.createElement("canvas").getContext("webgl2");
  // A page may hold only a few contexts at once.
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return gl !== null;
}

export function launch(load: () => Promise<unknown>, { needsWebGL2 = true } = {}): void {
  if (needsWebGL2 && !hasWebGL2()) return showProblem(NO_WEBGL2);
  const report = (error: unknown) =>
    showProblem(`This page has stopped. ${error instanceof Error ? error.message : error}`);
  addEventListener("error", (event) => event.error && report(event.error));
  addEventListener("unhandledrejection", (event) => report(event.reason));
  load();
}
