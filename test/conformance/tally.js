/** Compares numbers with recorded ones, and keeps the worst error and the mismatches. */
export class Tally {
  count = 0;
  /** The largest error, and the largest as a share of its tolerance. */
  worst = 0;
  worstShare = 0;
  mismatches = [];

  within(where, actual, expected, tolerance) {
    expected.forEach((value, i) => {
      const error = Math.abs(actual?.[i] - value);
      this.count++;
      if (!(error <= tolerance)) this.mismatches.push(`${where}: [${actual}], not [${expected}]`);
      this.worst = Math.max(this.worst, error);
      this.worstShare = Math.max(this.worstShare, error / tolerance || 0);
    });
  }

  /** For a translation, point or box. */
  coordinates(where, actual, expected) {
    this.within(where, actual, expected, 0.01 + 1e-4 * Math.max(...expected.map(Math.abs)));
  }

  matrix(where, actual, expected) {
    const column = (matrix, at) => Array.from(matrix).slice(at, at + 4);
    for (const at of [0, 4, 8]) {
      const axis = column(expected, at);
      this.within(where, column(actual, at), axis, 1e-4 * Math.max(1, ...axis.map(Math.abs)));
    }
    this.coordinates(where, column(actual, 12), column(expected, 12));
  }

  exactly(where, actual, expected) {
    this.within(where, [actual.length, ...actual], [expected.length, ...expected], 0);
  }
}
