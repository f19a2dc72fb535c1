// Adds up the chosen samples, by the rules of report/function_table.cc.

/** @import {Profile} from "./profile.js" */

export const NOT_SHOWN = "[not shown]";

/**
 * @typedef {object} Selection
 * @property {Uint8Array} labelSets 1 for each that is wanted.
 * @property {number[]} range In nanoseconds.
 * @property {boolean} [outside] Whether the samples outside the range are wanted instead.
 */

/**
 * @param {Profile} profile
 * @param {number} type
 * @param {Selection} selection
 */
function weighNodes({parents, nodes, labels, values, times, facts}, type, {labelSets, range, outside = false}) {
  const own = new Float64Array(parents.length);
  const [from, to] = range;
  const stride = facts.types.length;
  let magnitude = 0;
  for (let i = 0; i < nodes.length; ++i) {
    if (!labelSets[labels[i]] || (times.length > 0 && (times[i] < from || times[i] >= to) !== outside)) continue;
    own[nodes[i]] += values[i * stride + type];
    magnitude += Math.abs(values[i * stride + type]);
  }
  // Excerpts of a report may add up to more than 100%. Their percentages stay those of the text.
  const areExcerpts = facts.types[type].unit === "ppm" && magnitude > 1e6 && magnitude < 2e6;
  return {own, whole: areExcerpts ? 1e6 : magnitude};
}

export class Weights {
  /**
   * @param {Profile} profile
   * @param {number} type
   * @param {Selection} selection
   */
  constructor(profile, type, selection) {
    const {parents, funcs, outermost} = profile;
    const {own, whole} = weighNodes(profile, type, selection);
    this.profile = profile;
    this.type = profile.facts.types[type];
    /** What 100% is in the graph. */
    this.whole = whole;
    /** What 100% is in the table. */
    this.wholeOfTable = whole;
    /** For each node: without its callees, with them, and with them as a magnitude. */
    this.own = own;
    this.below = own.slice();
    this.widths = new Float64Array(own.length);
    /** @type {Float64Array} For each function. */
    this.self = new Float64Array(profile.functions.length);
    /** @type {Float64Array} */
    this.total = this.self.slice();
    const {below, widths, self, total} = this;
    for (let node = own.length - 1; node >= 0; --node) {
      if ((widths[node] += Math.abs(own[node])) === 0) continue;
      self[funcs[node]] += own[node];
      if (outermost[node]) total[funcs[node]] += below[node];
      if (node === 0) break;
      below[parents[node]] += below[node];
      widths[parents[node]] += widths[node];
    }
    if (this.type.totalColumn >= 0) {
      this.total = new Weights(profile, this.type.totalColumn, selection).self.map((stated, func) => stated || total[func]);
    }
    if (this.type.selfColumn >= 0) {
      ({self: this.self, whole: this.wholeOfTable} = new Weights(profile, this.type.selfColumn, selection));
      // A pruned tree may show less of a function than its own row does.
      this.total = this.total.map((weight, func) => Math.max(weight, this.self[func]));
    }
  }

  /**
   * The weight of the samples that have any of these functions.
   * @param {Uint8Array} matches For each function.
   */
  matched(matches) {
    const {funcs, ends} = this.profile;
    let weight = 0;
    for (let node = 1; node < funcs.length;) {
      if (matches[funcs[node]]) weight += this.below[node];
      node = matches[funcs[node]] || this.widths[node] === 0 ? ends[node] : node + 1;
    }
    return weight;
  }

  /**
   * The weight that passes between a function and each of its callers, or each of its callees. A sample
   * counts once for each pair.
   * @param {number} func
   * @param {boolean} callers
   */
  neighbours(func, callers) {
    const {funcs, parents, ends} = this.profile;
    const weights = new Float64Array(this.self.length);
    const countedUntil = new Int32Array(weights.length);
    for (let node = 1; node < funcs.length; ++node) {
      const near = funcs[callers ? node : parents[node]];
      const far = funcs[callers ? parents[node] : node];
      if (near !== func || far === func || far === 0 || node < countedUntil[far]) continue;
      weights[far] += this.below[node];
      countedUntil[far] = ends[node];
    }
    return weights;
  }
}
