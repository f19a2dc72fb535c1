// The table of functions, a function's callers and callees, and the tables of a diff.

import {choose} from "./state.js";
import {NOT_SHOWN} from "./weights.js";
import {amountOf, byId, make, shareOf} from "./words.js";
/** @import {View} from "./main.js" */

const MOST_FUNCTIONS = 200;
const MOST_NEIGHBOURS = 30;

/** @typedef {{heading: string, value: (func: number) => number, text: (value: number) => string}} Column */

/**
 * @param {View} view
 * @returns {Column[]}
 */
function columnsOf({weights, others}) {
  const {type, wholeOfTable} = weights;
  const kinds = /** @type {("self" | "total")[]} */ (type.inclusive ? ["total"] : ["self", "total"]);
  return kinds.flatMap(kind => {
    /** @param {number} func */
    const value = func => weights[kind][func];
    /** @type {Column} */
    const amount = {heading: kind, value, text: weight => amountOf(weight, type)};
    /** @type {Column} */
    const share = {heading: `${kind}%`, value, text: weight => shareOf(weight, wholeOfTable)};
    if (!others) return type.inclusive ? [amount] : type.unit === "ppm" ? [share] : [amount, share];
    return [share, {
      heading: `${kind} vs rest`,
      value: func => value(func) / (wholeOfTable || 1) - others[kind][func] / (others.wholeOfTable || 1),
      text: change => `${change > 0 ? "+" : ""}${shareOf(change, 1)}`,
    }];
  });
}

/**
 * @param {View} view
 * @param {number} func
 * @param {(Node | string)[]} cells
 */
function rowOf(view, func, cells) {
  const {name, place} = view.profile.functions[func];
  const onclick = () => choose({func: func === view.func ? "" : `${func}`});
  return make("tr", {className: func === view.func ? "chosen" : ""},
    ...cells.map(cell => make("td", {}, cell)),
    make("td", {}, make("button", {name: `function ${func}`, title: `${name}\n${place}`, onclick}, name)));
}

/**
 * @param {(Node | string)[]} headings
 * @param {Node[]} rows
 */
function tableOf(headings, rows) {
  return make("table", {},
    make("thead", {}, make("tr", {}, ...headings.map(heading => make("th", {}, heading)))), make("tbody", {}, ...rows));
}

/** @param {View} view */
function rankFunctions(view) {
  const {profile, weights, others, matches, state} = view;
  const columns = columnsOf(view);
  const hidden = weights.self[profile.functions.findIndex(func => func.name === NOT_SHOWN)] ?? 0;
  const usual = others ? "total vs rest" : hidden > weights.wholeOfTable / 2 ? "total" : "self";
  const sorted = columns.find(column => column.heading === state.sort) ??
    columns.find(column => column.heading.startsWith(usual)) ?? columns[0];
  const funcs = [...profile.functions.keys()].filter(func => {
    const {name, isGroup} = profile.functions[func];
    const hasWeight = weights.self[func] || (!isGroup && (weights.total[func] || others?.total[func]));
    return func !== 0 && name !== NOT_SHOWN && hasWeight && (!matches || matches[func]);
  });
  // Functions are numbered in the order of their names.
  const byName = state.sort === "function";
  const ranks = weights.self.map((_, func) => others ? sorted.value(func) : Math.abs(sorted.value(func)));
  if (!byName) funcs.sort((a, b) => ranks[b] - ranks[a] || weights.total[b] - weights.total[a]);
  const headings = [...columns.map(column => column.heading), "function"].map(heading => make("button", {
    name: `column ${heading}`,
    className: heading === (byName ? "function" : sorted.heading) ? "sorted" : "",
    onclick: () => choose({sort: heading}),
  }, heading));
  const rows = funcs.slice(0, MOST_FUNCTIONS).map(func => rowOf(view, func, columns.map(({value, text}) =>
    make("span", {title: others ? "" : `${value(func)}`}, text(value(func))))));
  const notes = [
    funcs.length > rows.length && `… and ${funcs.length - rows.length} more functions, which a search finds.`,
    hidden && `${NOT_SHOWN}: ${shareOf(hidden, weights.wholeOfTable)} is self weight of functions that the input leaves out.`,
    weights.own[0] && `${shareOf(weights.own[0], weights.whole)} has no frames.`,
  ];
  return [tableOf(headings, rows), ...notes.flatMap(note => note ? [make("p", {}, note)] : [])];
}

/** @param {View} view */
function listChanges(view) {
  const numbers = new Map(view.profile.functions.map(({name}, func) => [name, func]));
  return (view.profile.facts.changes?.tables ?? []).flatMap(({caption, columns, rows, notes}, index) => {
    const shown = rows.map(({name, cells}) => ({func: numbers.get(name) ?? 0, name, cells}))
      .filter(({func}) => !view.matches || view.matches[func])
      .map(({func, name, cells}) => func !== 0 ? rowOf(view, func, cells) :
        make("tr", {}, ...[...cells, name].map(cell => make("td", {}, cell))));
    // The first caption heads the page.
    return [...(index > 0 ? caption : []).map(text => make("p", {}, text)),
      ...shown.length > 0 ? [tableOf([...columns, "function"], shown)] : [], ...notes.map(text => make("p", {}, text))];
  });
}

/** @param {View} view */
function listNeighbours(view) {
  const {weights, func} = view;
  const {name, place} = view.profile.functions[func];
  return [make("h2", {title: place}, name), ...["callers", "callees"].flatMap(heading => {
    const passed = weights.neighbours(func, heading === "callers");
    const funcs = [...passed.keys()].filter(other => passed[other] !== 0)
      .sort((a, b) => Math.abs(passed[b]) - Math.abs(passed[a]));
    const rows = funcs.slice(0, MOST_NEIGHBOURS).map(other =>
      rowOf(view, other, [amountOf(passed[other], weights.type), shareOf(passed[other], weights.whole)]));
    const more = funcs.length > rows.length ? `, the heaviest ${rows.length} of ${funcs.length}` : "";
    return rows.length > 0 ? [tableOf(["total", "total%", heading + more], rows)] : [make("p", {}, `No ${heading}.`)];
  })];
}

/** @param {View} view */
export function drawTables(view) {
  byId("functions", HTMLElement).replaceChildren(...view.profile.facts.changes ? listChanges(view) : rankFunctions(view));
  byId("neighbours", HTMLElement).replaceChildren(...view.func !== 0 ? listNeighbours(view) : []);
}
