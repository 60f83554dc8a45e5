// Turns the manual's Markdown into pages, each with the contents and its neighbours.

import { Marked } from "marked";
import { withLayout } from "./layout.js";
import { PAGES } from "./pages.js";

export interface Chapter {
  path: string;
  label: string;
}

/** The manual in reading order: the README, and then the pages in its table. */
export function chaptersOf(readme: string): Chapter[] {
  const rows = readme.matchAll(/^\|.*?\[(.+?)\]\(([\w/-]+\.md)\)/gm);
  const listed = Array.from(rows, ([, label, file]) => ({ path: `/${file}`, label }));
  return [{ path: "/README.md", label: "Overview" }, ...listed];
}

const markdown = new Marked({
  renderer: {
    // A demo's path would be a dead link in the repository, so the Markdown has it as code.
    codespan: ({ text }) =>
      PAGES.some(({ path }) => path === text) && `<a href="${text}"><code>${text}</code></a>`,
  },
});

const withoutTags = (html: string) => html.replace(/<[^>]+>/g, "");

/** As GitHub names a heading, for links such as `api.md#props`. */
function anchorOf(heading: string): string {
  const words = withoutTags(heading.toLowerCase()).replace(/&[^;]+;|[^\w -]/g, "");
  return words.replaceAll(" ", "-");
}

function contentsOf(chapters: Chapter[], path: string, article: string): string {
  const sections = Array.from(
    article.matchAll(/<h2 id="(.*?)">(.*)<\/h2>/g),
    ([, id, heading]) => `<li><a href="#${id}">${withoutTags(heading)}</a></li>`,
  );
  const items = chapters.map((each) =>
    each.path === path
      ? `<li><a href="${path}" aria-current="page">${each.label}</a><ul>${sections.join("")}</ul></li>`
      : `<li><a href="${each.path}">${each.label}</a></li>`,
  );
  return `<button popovertarget="contents">Contents</button>
<nav id="contents" aria-label="Contents" popover onclick="this.hidePopover()"><ul>${items.join("")}</ul></nav>`;
}

function neighboursOf(chapters: Chapter[], path: string): string {
  const at = chapters.findIndex((each) => each.path === path);
  if (at < 0) return "";
  const link = (rel: string, word: string, to?: Chapter) =>
    to ? `<a rel="${rel}" href="${to.path}"><small>${word}</small>${to.label}</a>` : "";
  const [previous, next] = [chapters[at - 1], chapters[at + 1]];
  return `<footer>${link("prev", "Previous", previous)}${link("next", "Next", next)}</footer>`;
}

/** The HTML of the page at `path`, from its Markdown. */
export function renderPage(source: string, path: string, chapters: Chapter[]): string {
  const article = markdown
    .parse(source, { async: false })
    .replace(
      /<(h\d)>(.*)<\/\1>/g,
      (_, tag, text) => `<${tag} id="${anchorOf(text)}">${text}</${tag}>`,
    )
    .replace(/<table>[^]*?<\/table>/g, '<div class="table" tabindex="0">$&</div>');
  const heading = withoutTags(/<h1.*<\/h1>/.exec(article)?.[0] ?? "");
  const title = path === "/README.md" ? "worldmatrix manual" : `${heading} · worldmatrix`;
  const html = `<!doctype html><html lang="en">
<head><title>${title}</title><link rel="stylesheet" href="/site/docs.css" /></head>
<body><main>${contentsOf(chapters, path, article)}
<article>${article}${neighboursOf(chapters, path)}</article></main></body></html>`;
  return withLayout(html, "/docs/");
}
