import { duration } from "./report.js";
import type { RowResult, Run } from "./judge.js";

const [WIDTH, LEFT, RIGHT, TOP, STEP] = [760, 210, 90, 70, 32];

/** An SVG bar chart of one row's medians, on a linear scale. */
export function drawChart({ results }: RowResult, { cpu, versions }: Run["machine"]): string {
  const entries = Object.entries(results).sort(([, a], [, b]) => a.value - b.value);
  const slowest = entries[entries.length - 1][1].value;
  const height = TOP + entries.length * STEP + 12;
  const bars = entries.map(([label, { value: medianMs }], i) => {
    const y = TOP + i * STEP;
    const length = ((WIDTH - LEFT - RIGHT) * medianMs) / slowest;
    const colour = label.startsWith("worldmatrix") ? "#0b7fd4" : "#9aa5b1";
    return `  <text x="${LEFT - 10}" y="${y + 15}" text-anchor="end">${label}</text>
  <rect x="${LEFT}" y="${y}" width="${length.toFixed(1)}" height="20" rx="2" fill="${colour}"/>
  <text x="${(LEFT + length + 8).toFixed(1)}" y="${y + 15}">${duration(medianMs)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" font-family="system-ui, sans-serif" font-size="13" fill="#1f2933">
  <rect width="${WIDTH}" height="${height}" rx="8" fill="#fff"/>
  <text x="20" y="30" font-size="16" font-weight="600">One frame with 100,000 nodes, all moving</text>
  <text x="20" y="50" fill="#616e7c">Median time for the writes and the update; shorter is better. ${cpu}, Node ${versions.Node}.</text>
${bars.join("\n")}
</svg>
`;
}
