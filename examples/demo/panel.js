// The side panel's controls, and the settings that they and the page's address give.

const COUNTS = [100, 1e3, 3e3, 1e4, 3e4, 1e5, 25e4, 5e5, 1e6];
const DEFAULT_COUNT = 1e5;
const SOFTWARE_COUNT = 3e3;
const ENGINE_NOTES = {
  baseline: "Tuned pure JavaScript: typed arrays, polynomial trigonometry and one loop.",
  worldmatrix: "The WebAssembly SIMD kernel, on the main thread.",
  worker: "The kernel runs in a worker, and the main thread only draws.",
};
const TRANSPORT_NOTES = {
  shared: "Transport: shared buffers, as the page has isolation headers.",
  transfer: "Transport: transferred buffers, as the page has no isolation headers.",
};
const POLICIES = ["fixed-height", "fixed-width", "show-all", "no-border", "exact-fit"];

const find = (selector) => document.querySelector(selector);
const grouped = (number) => number.toLocaleString("en");

/** From `?count=…&engine=…&policy=…`. What is missing or makes no sense gets its default. */
export function readSettings(isSoftware) {
  const query = new URLSearchParams(location.search);
  const count = Math.floor(Number(query.get("count")));
  const defaultCount = isSoftware ? SOFTWARE_COUNT : DEFAULT_COUNT;
  const oneOf = (name, choices) => choices.find((choice) => choice === query.get(name));
  return {
    count: count >= 1 ? Math.min(count, COUNTS.at(-1)) : defaultCount,
    engine: oneOf("engine", Object.keys(ENGINE_NOTES)) ?? "worldmatrix",
    policy: oneOf("policy", POLICIES) ?? POLICIES[0],
    paused: matchMedia("(prefers-reduced-motion: reduce)").matches,
  };
}

/** The controls write to `settings`, and call `onChange` for a new count or engine. */
export function bindPanel(settings, camera, onChange) {
  const slider = find("#count");
  slider.max = COUNTS.length - 1;
  slider.value = COUNTS.findIndex((count) => count >= settings.count);
  find("#count-label").value = grouped(settings.count);
  slider.oninput = () => (find("#count-label").value = grouped(COUNTS[slider.value]));
  slider.onchange = () => {
    settings.count = COUNTS[slider.value];
    onChange();
  };

  find(`[name=engine][value=${settings.engine}]`).checked = true;
  find("#engines").onchange = (event) => {
    settings.engine = event.target.value;
    onChange();
  };

  find("#paused").checked = settings.paused;
  find("#paused").onchange = (event) => (settings.paused = event.target.checked);
  find("#zoom-in").onclick = () => camera.zoom(2);
  find("#zoom-out").onclick = () => camera.zoom(1 / 2);
  find("#reset").onclick = () => camera.reset();
}

export function showEngine(name, transport) {
  find("#engine-note").textContent = `${ENGINE_NOTES[name]} ${TRANSPORT_NOTES[transport] ?? ""}`;
}

export function showDrawn(count) {
  find("#drawn").value = `${grouped(count)} drawn`;
}
