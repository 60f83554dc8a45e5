/**
 * The pages of `npm run demo`. To add one, write `examples/NAME/index.html` and list it here. It
 * then has the header, the shared style, a link on every page, and a path that needs no last slash.
 */
export const PAGES = [
  { path: "/", label: "Demo" },
  { path: "/horde/", label: "Game" },
  { path: "/spaces/", label: "Coordinate spaces" },
  { path: "/three/", label: "three.js" },
  { path: "/crowd/", label: "Crowd" },
  { path: "/pixi/", label: "PixiJS" },
  { path: "/docs/", label: "Docs" },
];
