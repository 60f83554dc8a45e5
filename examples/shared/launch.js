// Starts a page's script, and puts the reason on the page if it cannot run.

const NO_WEBGL2 =
  "This page draws with WebGL2, which this browser does not offer. Turn on hardware acceleration " +
  "in its settings, or try another browser. worldmatrix itself needs no WebGL, and the page " +
  "about coordinate spaces works without it.";

function showProblem(message) {
  const box = document.querySelector(".problem") ?? document.createElement("p");
  box.className = "problem";
  box.setAttribute("role", "alert");
  box.textContent = message;
  document.querySelector(".stage").append(box);
  document.querySelector("aside")?.setAttribute("inert", "");
}

function hasWebGL2() {
  const gl = document.createElement("canvas").getContext("webgl2");
  // A page may hold only a few contexts at once.
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return gl !== null;
}

export function launch(load, { needsWebGL2 = true } = {}) {
  if (needsWebGL2 && !hasWebGL2()) return showProblem(NO_WEBGL2);
  const report = (error) => showProblem(`This page has stopped. ${error?.message ?? error}`);
  addEventListener("error", (event) => event.error && report(event.error));
  addEventListener("unhandledrejection", (event) => report(event.reason));
  load();
}
