// What every page has in common.

import type { Plugin } from "vite";
import { PAGES } from "./pages.js";

const HEAD = `
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<link rel="icon" href="data:," />
<link rel="stylesheet" href="/shared/style.css" />`;

/** Adds the shared head and the header to the HTML of the page at `path`. */
export function withLayout(html: string, path: string): string {
  const links = PAGES.map(
    (page) =>
      `<a href="${page.path}"${page.path === path ? ' aria-current="page"' : ""}>${page.label}</a>`,
  );
  const header = `<header><h1>world<span>matrix</span></h1><nav>${links.join("")}</nav></header>`;
  return html.replace("<head>", `$&${HEAD}`).replace(/<body[^>]*>/, `$&${header}`);
}

export const layout: Plugin = {
  name: "layout",
  transformIndexHtml: {
    order: "pre",
    handler: (html, { path }) => withLayout(html, path.replace(/index\.html$/, "")),
  },
  configureServer({ middlewares }) {
    middlewares.use(({ url = "" }, response, next) => {
      const [path] = url.split("?");
      if (!PAGES.some((page) => page.path === `${path}/`)) return next();
      response.writeHead(302, { Location: `${path}/${url.slice(path.length)}` }).end();
    });
  },
};
