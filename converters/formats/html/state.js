// What the user has chosen. It is kept in the URL, so that a view can be linked and Back works.

/**
 * @typedef {object} State Each is empty for the default.
 * @property {string} view "down", "up" or "table".
 * @property {string} type The name of a sample type.
 * @property {string} label KEY=VALUE.
 * @property {string} from Seconds since the first sample.
 * @property {string} to The first moment that is left out.
 * @property {string} compare "1" to compare the range with the rest.
 * @property {string} search A regular expression.
 * @property {string} zoom The numbers of the functions on the way to a box, between dots.
 * @property {string} func The number of the chosen function.
 * @property {string} sort The heading of a column.
 */

/** @returns {State} */
export function currentState() {
  return {
    view: "", type: "", label: "", from: "", to: "", compare: "", search: "", zoom: "", func: "", sort: "",
    ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  };
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} isStep False for a change that Back should pass over.
 */
export function choose(changes, isStep = true) {
  const chosen = Object.entries({...currentState(), ...changes}).filter(([, value]) => value !== "");
  history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(chosen)}`);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * In nanoseconds.
 * @param {State} state
 */
export function rangeOf({from, to}) {
  return [Math.round(Number(from) * 1e9), to === "" ? Infinity : Math.round(Number(to) * 1e9)];
}
