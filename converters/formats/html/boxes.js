// The boxes of a flame graph. Their children are worked out only when they are wide enough to be drawn.

/** @import {Weights} from "./weights.js" */

/**
 * @typedef {object} Box
 * @property {number} func
 * @property {number} width
 * @property {number} weight
 * @property {number} other The weight that this is compared with.
 * @property {Box | null} parent
 * @property {() => Box[]} children
 */

/**
 * @param {() => Box[]} find
 * @returns {() => Box[]}
 */
function once(find) {
  /** @type {Box[] | undefined} */
  let boxes;
  return () => boxes ??= find();
}

/**
 * @param {Weights} weights
 * @param {Weights | null} others
 */
export function callersFirst(weights, others) {
  const {funcs, ends} = weights.profile;
  /** @type {(node: number, parent: Box | null) => Box} */
  const boxOf = (node, parent) => {
    /** @type {Box} */
    const box = {
      func: funcs[node], width: weights.widths[node], weight: weights.below[node], other: others?.below[node] ?? 0, parent,
      children: once(() => {
        const boxes = [];
        for (let child = node + 1; child < ends[node]; child = ends[child]) {
          if (weights.widths[child] > 0) boxes.push(boxOf(child, box));
        }
        return boxes;
      }),
    };
    return box;
  };
  return boxOf(0, null);
}

/**
 * @param {Weights} weights
 * @param {Weights | null} others
 */
export function calleesFirst(weights, others) {
  const {funcs, parents, functions} = weights.profile;
  /** @type {number[][]} Room for the paths of each caller of one box. */
  const groups = functions.map(() => []);
  /**
   * `paths` has two nodes for each stack: the one that it ends in, and the next to be drawn.
   * @type {(func: number, paths: number[], parent: Box | null) => Box}
   */
  const boxOf = (func, paths, parent) => {
    /** @type {Box} */
    const box = {
      func, width: 0, weight: 0, other: 0, parent,
      children: once(() => {
        const callers = [];
        for (let i = 0; i < paths.length; i += 2) {
          const node = paths[i + 1];
          if (node === 0) continue;
          if (groups[funcs[node]].push(paths[i], parents[node]) === 2) callers.push(funcs[node]);
        }
        return callers.map(caller => boxOf(caller, groups[caller].splice(0), box))
          .filter(child => child.width > 0).sort((a, b) => b.width - a.width || a.func - b.func);
      }),
    };
    for (let i = 0; i < paths.length; i += 2) {
      box.width += Math.abs(weights.own[paths[i]]);
      box.weight += weights.own[paths[i]];
      box.other += others?.own[paths[i]] ?? 0;
    }
    return box;
  };
  const paths = [];
  for (let node = 0; node < funcs.length; ++node) {
    if (weights.own[node] !== 0 || others?.own[node]) paths.push(node, node);
  }
  return boxOf(0, paths, null);
}

/**
 * From the root down to the box.
 * @param {Box} box
 */
export function pathTo(box) {
  const path = [box];
  for (let at = box.parent; at; at = at.parent) path.push(at);
  return path.reverse();
}

/**
 * The box that State.zoom names, or the nearest above it that the chosen samples have.
 * @param {Box} root
 * @param {string} zoom
 */
export function findBox(root, zoom) {
  let box = root;
  for (const func of zoom.split(".").filter(Boolean)) {
    const child = box.children().find(other => other.func === Number(func));
    if (!child) break;
    box = child;
  }
  return box;
}
