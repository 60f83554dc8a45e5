/** The element that the page's HTML has for `selector`. Throws if it is missing or of another kind. */
export function find<T extends Element>(selector: string, kind: new () => T): T {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${kind.name} at "${selector}".`);
}

/** Leaves the same text alone, as screen readers announce every write to an `<output>`. */
export function write(selector: string, text: string): void {
  const element = find(selector, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

export function context2D(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (context === null) throw new Error("The canvas gave no 2D context.");
  return context;
}
