// Serves the README and docs/ as pages. Each keeps its path in the repository, so their links hold.

import { existsSync, readFileSync } from "node:fs";
import { marked } from "marked";
import type { Plugin } from "vite";
import { withLayout } from "./layout.js";

const REPOSITORY = new URL("../..", import.meta.url);
const DOCUMENT = /^\/(?:README|docs\/[\w-]+)\.md$/;
const IMAGE = /^\/docs\/images\/[\w-]+\.(png|svg)$/;

/** As GitHub names a heading, for links such as `api.md#props`. */
function anchorOf(heading: string): string {
  const words = heading.toLowerCase().replace(/<[^>]+>|&[^;]+;|[^\w -]/g, "");
  return words.replaceAll(" ", "-");
}

function render(markdown: string): string {
  const article = (marked.parse(markdown) as string).replace(
    /<(h\d)>(.*)<\/\1>/g,
    (_, tag, heading) => `<${tag} id="${anchorOf(heading)}">${heading}</${tag}>`,
  );
  const html = `<!doctype html><html lang="en">
<head><title>worldmatrix docs</title><link rel="stylesheet" href="/site/docs.css" /></head>
<body><article>${article}</article></body></html>`;
  return withLayout(html, "/docs/");
}

export const docs: Plugin = {
  name: "docs",
  configureServer({ middlewares }) {
    middlewares.use(({ url = "" }, response, next) => {
      const [path] = url.split("?");
      if (path === "/docs/") return response.writeHead(302, { Location: "/README.md" }).end();
      const format = IMAGE.exec(path)?.[1];
      if (!format && !DOCUMENT.test(path)) return next();
      const file = new URL(`.${path}`, REPOSITORY);
      if (!existsSync(file)) return next();
      const type = format === "svg" ? "image/svg+xml" : format ? "image/png" : "text/html";
      response.setHeader("Content-Type", type);
      response.end(format ? readFileSync(file) : render(readFileSync(file, "utf8")));
    });
  },
};
