// Draws the page again whenever its URL changes.

import {calleesFirst, callersFirst} from "./boxes.js";
import {setUpControls, showControls} from "./controls.js";
import {Graph} from "./graph.js";
import {unpack} from "./profile.js";
import {currentState, rangeOf} from "./state.js";
import {drawTables} from "./tables.js";
import {Timeline} from "./timeline.js";
import {Weights} from "./weights.js";
import {byId} from "./words.js";
/** @import {Profile} from "./profile.js" */
/** @import {State} from "./state.js" */

/**
 * @typedef {object} View All that the parts of the page draw from.
 * @property {Profile} profile
 * @property {State} state
 * @property {string} layout State.view, or its default.
 * @property {number} type
 * @property {Uint8Array} labelSets 1 for each that is chosen.
 * @property {Weights} weights
 * @property {Weights | null} others What `weights` are compared with.
 * @property {Uint8Array | null} matches For each function, if there is a search.
 * @property {number} func The chosen function, or 0.
 */

/**
 * Keeps a result for as long as what it depends on stays the same.
 * @template Result
 * @returns {(inputs: unknown[], work: () => Result) => Result}
 */
function remembering() {
  /** @type {{inputs: unknown[], result: Result} | undefined} */
  let last;
  return (inputs, work) => {
    if (!last || last.inputs.some((input, i) => input !== inputs[i])) last = {inputs, result: work()};
    return last.result;
  };
}

/**
 * @param {Profile} profile
 * @param {State} state
 * @param {number} type
 */
function weigh(profile, state, type) {
  const [key, value] = state.label.split(/=(.*)/s);
  const labelSets = Uint8Array.from(profile.labelSets, set => Number(!state.label || set.get(key) === value));
  const range = rangeOf(state);
  const others = profile.facts.changes ? new Weights(profile, 0, {labelSets, range}) :
    state.compare && (state.from || state.to) ? new Weights(profile, type, {labelSets, range, outside: true}) : null;
  return {labelSets, others, weights: new Weights(profile, type, {labelSets, range})};
}

/**
 * @param {Profile} profile
 * @param {string} search A regular expression, or else plain text.
 */
function findMatches({functions}, search) {
  /** @type {(name: string) => boolean} */
  let test = name => name.includes(search);
  try {
    const pattern = new RegExp(search);
    test = name => pattern.test(name);
  } catch {
    // It is plain text, or not yet typed to its end.
  }
  return search ? Uint8Array.from(functions, ({name}, func) => Number(func !== 0 && test(name))) : null;
}

async function start() {
  const textOf = (/** @type {string} */ id) => byId(id, HTMLScriptElement).text;
  const profile = await unpack(textOf("profile"), JSON.parse(textOf("facts")));
  const {facts, times, parents, functions} = profile;
  const hasCalls = parents.some(parent => parent !== 0 && !functions[profile.funcs[parent]].isGroup);
  const hasTimes = times[times.length - 1] > 0;
  const everything = {labelSets: new Uint8Array(profile.labelSets.length).fill(1), range: [0, Infinity]};
  const graph = new Graph();
  const timeline = new Timeline();
  const [weighed, whole, boxes, tables] = /** @type {(<Result>(inputs: unknown[], work: () => Result) => Result)[]} */ (
    Array.from({length: 4}, remembering));
  byId("time", HTMLElement).hidden = !hasTimes;
  setUpControls(profile);

  const draw = () => {
    const state = currentState();
    const named = facts.types.findIndex(({name}) => name === state.type);
    const type = named >= 0 ? named : facts.defaultType;
    const layout = ["down", "up", "table"].includes(state.view) ? state.view : hasCalls ? "down" : "table";
    const chosen = weighed([type, state.label, state.from, state.to, state.compare], () => weigh(profile, state, type));
    const func = functions[Number(state.func)] ? Number(state.func) : 0;
    const view = {profile, state, layout, type, func, ...chosen, matches: findMatches(profile, state.search)};
    const focused = document.activeElement?.getAttribute("name");
    document.body.className = layout;
    const isNarrowed = state.label || state.from || state.to;
    showControls(view, whole([type], () => (isNarrowed ? new Weights(profile, type, everything) : chosen.weights).wholeOfTable));
    if (hasTimes) timeline.draw(view);
    tables([chosen, state.search, state.sort, func], () => drawTables(view));
    const findRoot = layout === "up" ? calleesFirst : callersFirst;
    if (layout !== "table") graph.draw(view, boxes([chosen, layout], () => findRoot(chosen.weights, chosen.others)));
    if (focused) document.getElementsByName(focused)[0]?.focus({preventScroll: true});
  };
  addEventListener("popstate", draw);
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  draw();
}

start().catch(error => byId("heading", HTMLElement).textContent = `This report cannot be shown: ${error}`);
