// The heading, and the fields with which the user chooses.

import {choose} from "./state.js";
import {amountOf, byId, make, shareOf} from "./words.js";
/** @import {View} from "./main.js" */
/** @import {Profile} from "./profile.js" */

const MOST_VALUES = 500;  // Of one label, in the list. The URL takes any.

/** @param {Profile} profile */
function labelOptions({labelSets}) {
  /** @type {Map<string, Map<string, string>>} From each key and value to what the list says. */
  const keys = new Map();
  for (const set of labelSets) {
    for (const [key, value] of set) {
      const text = key === "tid" && set.has("comm") ? `${value} ${set.get("comm")}` : value;
      keys.set(key, (keys.get(key) ?? new Map()).set(value, `${key} ${text}`));
    }
  }
  const order = new Intl.Collator("en", {numeric: true});
  return [...keys].map(([key, values]) => make("optgroup", {label: key},
    ...[...values].slice(0, MOST_VALUES).sort(([a], [b]) => order.compare(a, b))
      .map(([value, text]) => make("option", {value: `${key}=${value}`}, text))));
}

/** @param {Profile} profile */
export function setUpControls(profile) {
  const {types, changes} = profile.facts;
  const type = byId("type", HTMLSelectElement);
  const label = byId("label", HTMLSelectElement);
  type.append(...types.map(({name}) => make("option", {value: name}, name)));
  label.append(make("option", {value: ""}, "all samples"), ...labelOptions(profile));
  for (const select of [type, label]) {
    /** @type {HTMLElement} */ (select.parentElement).hidden = select.length < 2 || changes !== undefined;
  }
  for (const id of ["type", "label", "from", "to", "view"]) {
    const field = /** @type {HTMLInputElement} */ (byId(id, HTMLElement));
    field.onchange = () => choose({[id]: field.value, ...id === "view" && {zoom: ""}});
  }
  const compare = byId("compare", HTMLInputElement);
  compare.onchange = () => choose({compare: compare.checked ? "1" : ""});
  const search = byId("search", HTMLInputElement);
  search.oninput = () => choose({search: search.value}, /* isStep= */ search.value.length < 2);
  document.onkeydown = event => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    search.select();
  };
}

/**
 * @param {View} view
 * @param {number} all The weight of all samples.
 */
function describe({profile: {facts}, weights, state}, all) {
  const {type, wholeOfTable} = weights;
  if (facts.changes) return facts.changes.tables[0].caption;
  /** @param {number} weight */
  const words = weight => `${amountOf(weight, type)}${["ns", "b", "count"].includes(type.unit) ? "" : ` ${type.unit}`}`;
  const heading = type.inclusive || type.unit === "ppm" ? `${type.name}, from ${facts.source}` :
    `${words(all)}${type.unit === "count" ? "" : " of"} ${type.name}${facts.source && `, from ${facts.source}`}`;
  const narrowed = state.label || state.from || state.to;
  return [heading, narrowed ? `Chosen: ${words(wholeOfTable)} (${shareOf(wholeOfTable, all)}). Shares are of this part.` : ""];
}

/**
 * @param {View} view
 * @param {number} all
 */
export function showControls(view, all) {
  const {profile: {facts}, state, weights, matches} = view;
  const [heading, ...more] = describe(view, all);
  document.title = facts.title || heading;
  byId("heading", HTMLElement).textContent = facts.title ? `${facts.title}: ${heading}` : heading;
  byId("heading", HTMLElement).className = facts.changes?.failed ? "failed" : "";
  byId("selection", HTMLElement).textContent = more.join(" ");
  byId("caveats", HTMLElement).textContent = facts.changes ? "" : weights.type.caveats.join(" ");
  byId("matched", HTMLElement).textContent = matches ? `${shareOf(weights.matched(matches), weights.whole)} matches` : "";
  const {label, from, to, search} = state;
  for (const [id, value] of Object.entries({label, from, to, search, view: view.layout, type: weights.type.name})) {
    const field = /** @type {HTMLInputElement} */ (byId(id, HTMLElement));
    if (field.value !== value) field.value = value;
  }
  Object.assign(byId("compare", HTMLInputElement), {checked: state.compare !== "", disabled: !from && !to});
}
