// The process of a job: it passes requests to runner.ts, and sends back the replies.

import type { Request } from "./runner.js";

process.on("message", async (request: Request) => {
  try {
    const { answer } = await import("./runner.js");
    process.send?.({ reply: await answer(request) });
  } catch (error) {
    process.send?.({ error });
  }
});
process.on("disconnect", () => process.exit());
