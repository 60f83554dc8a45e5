import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function findOnPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const files = process.platform === "win32" ? [`${name}.exe`, name] : [name];
  return folders.flatMap((folder) => files.map((file) => resolve(folder, file))).find(isProgram);
}

/**
 * The full path of the browser that the environment variable `setting` names, by path or by command,
 * or else of the first of `names` on PATH. Throws if there is none.
 */
export function findBrowser(setting: string, names: string[]): string {
  const chosen = process.env[setting];
  if (chosen) {
    // Falling back to PATH would test another browser than the one that was asked for.
    const path = isProgram(chosen) ? resolve(chosen) : findOnPath(chosen);
    if (path) return path;
    throw new Error(`${setting} is "${chosen}", which is not a program. Correct it, or unset it.`);
  }
  const path = names.map(findOnPath).find(Boolean);
  if (path) return path;
  throw new Error(
    `No browser found: none of ${names.join(", ")} is on PATH. ` +
      `Install one, or set ${setting} to the full path of its program.`,
  );
}

/** The headless shell comes first, because the full browser sets up a window for each page. */
const CHROMIUMS = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome",
];

export const findChromium = (): string => findBrowser("CHROMIUM", CHROMIUMS);
