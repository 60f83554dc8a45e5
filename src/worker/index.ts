export type { Frame } from "./frame.js";
export type { FramePort } from "./link.js";
export { FramePublisher, type FramePublisherOptions, type FrameTransport } from "./publisher.js";
export { FrameReader } from "./reader.js";
