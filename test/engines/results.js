/** FNV-1a over the bits of each result that `run` shows, as a float32, with the sign of zero dropped. */
export function hashResults(run) {
  let hash = 2166136261;
  const see = (values) => {
    if (values.length === 0) throw new Error("A step of the game gave nothing to hash.");
    const bits = new Int32Array(new Float32Array(values).buffer);
    for (let i = 0; i < bits.length; i++) {
      if (!Number.isFinite(values[i])) throw new Error(`The game gave ${values[i]}.`);
      hash = Math.imul(hash ^ (values[i] === 0 ? 0 : bits[i]), 16777619);
      hash ^= hash >>> 15;
    }
  };
  run(see);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
