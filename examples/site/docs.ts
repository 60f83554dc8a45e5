// Serves the README and docs/ as pages. Each keeps its path in the repository, so their links hold.

import { existsSync, readFileSync } from "node:fs";
import type { Plugin } from "vite";
import { chaptersOf, renderPage } from "./manual.js";

const DOCUMENT = /^\/(?:README|CHANGELOG|docs\/[\w-]+)\.md$/;
const IMAGE = /^\/docs\/images\/[\w-]+\.(jpg|png|svg)$/;
const TYPES: Record<string, string> = { jpg: "image/jpeg", png: "image/png", svg: "image/svg+xml" };

const NOT_FOUND = `# Page not found

There is nothing at this address. Go to [the manual](/README.md) or [the demo](/).`;

const fileAt = (path: string) => new URL(`../..${path}`, import.meta.url);
const read = (path: string) => readFileSync(fileAt(path), "utf8");
const render = (source: string, path: string) =>
  renderPage(source, path, chaptersOf(read("/README.md")));

export const docs: Plugin = {
  name: "docs",
  configureServer({ middlewares }) {
    middlewares.use(({ url = "" }, response, next) => {
      const [path] = url.split("?");
      if (path === "/docs/") return response.writeHead(302, { Location: "/README.md" }).end();
      const format = IMAGE.exec(path)?.[1];
      if (!(format || DOCUMENT.test(path)) || !existsSync(fileAt(path))) return next();
      response.setHeader("Content-Type", format ? TYPES[format] : "text/html");
      response.end(format ? readFileSync(fileAt(path)) : render(read(path), path));
    });
    // By now Vite has served every file but the demo's HTML, and has added `index.html` to its paths.
    return () =>
      middlewares.use(({ url = "" }, response, next) => {
        const [path] = url.split("?");
        if (/^[\w/-]+\.html$/.test(path) && existsSync(fileAt(`/examples${path}`))) return next();
        response.writeHead(404, { "Content-Type": "text/html" }).end(render(NOT_FOUND, ""));
      });
  },
};
