// Looks into the kernels that `Scene.create` makes, to tell who ran the chunks of their jobs.

/**
 * Until `stop` is called, counts the chunks that workers ran. The caller's first chunk of each job
 * is followed by `onJob`, in which a test can leave the workers some time.
 */
export function watchChunks(onJob = () => {}) {
  const { instantiate } = WebAssembly;
  const watch = { jobs: 0, byWorkers: 0, stop: () => (WebAssembly.instantiate = instantiate) };
  WebAssembly.instantiate = async (module, imports) => {
    const { exports } = await instantiate(module, imports);
    const runChunk = (chunk, ...rest) => {
      watch.byWorkers--;
      exports.runChunk(chunk, ...rest);
      if (chunk === 0) onJob(++watch.jobs);
    };
    const finishChunk = (chunk) => {
      watch.byWorkers++;
      exports.finishChunk(chunk);
    };
    return { exports: { ...exports, runChunk, finishChunk } };
  };
  return watch;
}
