// Draws the flame graph, and follows the mouse and the keys on it.

import {findBox, pathTo} from "./boxes.js";
import {choose} from "./state.js";
import {NOT_SHOWN} from "./weights.js";
import {amountOf, byId, make, prepareCanvas, shareOf, themeColour} from "./words.js";
/** @import {Box} from "./boxes.js" */
/** @import {View} from "./main.js" */

const ROW_HEIGHT = 18;
const MOST_ROWS = 800;  // Browsers refuse a much taller canvas. A zoom shows deeper rows.
const NARROWEST = 0.75;

/** @typedef {{box: Box, x: number, width: number, row: number}} Drawn */

/**
 * @param {Box} top
 * @param {number} pixels
 */
function layOut(top, pixels) {
  /** @type {Drawn[][]} */
  const rows = pathTo(top).slice(-MOST_ROWS / 2).map((box, row) => [{box, x: 0, width: pixels, row}]);
  while (rows.length < MOST_ROWS) {
    const row = [];
    for (const parent of rows[rows.length - 1]) {
      let x = parent.x;
      for (const box of parent.box.children()) {
        const width = pixels * box.width / top.width;
        if (width >= NARROWEST) row.push({box, x, width, row: rows.length});
        x += width;
      }
    }
    if (row.length === 0) break;
    rows.push(row);
  }
  return rows;
}

/**
 * From -1 for a box that has shrunk most to 1 for one that has grown most.
 * @param {Box} box
 * @param {View} view
 */
function changeOf(box, {profile, weights, others}) {
  if (profile.facts.changes) return 0.8 * (profile.facts.changes.directions[box.func] ?? 0);
  const share = box.weight / (weights.whole || 1);
  const other = box.other / (others?.whole || 1);
  return (share - other) / (Math.max(Math.abs(share), Math.abs(other)) || 1);
}

/**
 * @param {View} view
 * @returns {(box: Box) => string}
 */
function palette(view) {
  const [plain, mark, match] = ["plain", "mark", "match"].map(themeColour);
  const light = Number(themeColour("box-lightness"));
  const saturation = Number(themeColour("box-saturation"));
  return box => {
    const {name, inKernel, isGroup} = view.profile.functions[box.func];
    if (box.func === view.func && box.func !== 0) return mark;
    if (view.matches?.[box.func]) return match;
    if (box.func === 0 || isGroup || name === NOT_SHOWN) return plain;
    const change = view.others ? changeOf(box, view) : box.weight < 0 ? -1 : null;
    if (change !== null) return `hsl(${change > 0 ? 5 : 215} ${saturation * Math.abs(change)}% ${light - 6 * Math.abs(change)}%)`;
    const hash = Math.imul(box.func, 0x9e3779b1) >>> 24;
    return `hsl(${(inKernel ? 150 : 18) + hash % 28} ${saturation * (inKernel ? 0.5 : 1)}% ${light + hash % 5}%)`;
  };
}

export class Graph {
  constructor() {
    this.canvas = byId("graph", HTMLCanvasElement);
    this.cursor = make("div", {id: "cursor", hidden: true});
    this.canvas.after(this.cursor);
    /** @type {Drawn[][]} */
    this.rows = [];
    /** @type {Drawn | undefined} */
    this.pointed = undefined;
    /** @type {View | undefined} */
    this.view = undefined;
    /** @param {MouseEvent} event */
    const under = ({offsetX, offsetY}) => this.at(Math.floor(offsetY / ROW_HEIGHT), offsetX);
    this.canvas.onmousemove = event => this.point(under(event));
    this.canvas.onmouseleave = () => this.point(undefined);
    this.canvas.onclick = event => this.zoomTo(under(event)?.box);
    this.canvas.onkeydown = event => this.press(event);
  }

  /**
   * @param {View} view
   * @param {Box} root
   */
  draw(view, root) {
    this.view = view;
    const top = findBox(root, view.state.zoom);
    this.rows = layOut(top, this.canvas.clientWidth);
    const context = prepareCanvas(this.canvas, this.rows.length * ROW_HEIGHT);
    const colourOf = palette(view);
    const ink = themeColour("ink");
    const above = new Set(pathTo(top).slice(0, -1));
    for (const {box, x, width, row} of this.rows.flat()) {
      context.globalAlpha = above.has(box) ? 0.55 : 1;
      context.fillStyle = colourOf(box);
      context.fillRect(x, row * ROW_HEIGHT, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
      if (width < 28) continue;
      const room = Math.floor((width - 8) / 6);
      const {name} = view.profile.functions[box.func];
      context.fillStyle = ink;
      context.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 4, (row + 0.5) * ROW_HEIGHT, width - 7);
    }
    this.point(document.activeElement === this.canvas ? this.rows[above.size]?.[0] : undefined);
  }

  /**
   * @param {number} row
   * @param {number} x
   */
  at(row, x) {
    return this.rows[row]?.find(drawn => drawn.x <= x && x < drawn.x + drawn.width);
  }

  /** @param {Drawn | undefined} drawn */
  point(drawn) {
    this.pointed = drawn;
    this.cursor.hidden = !drawn;
    const details = byId("details", HTMLElement);
    if (!drawn || !this.view) {
      const legend = this.view?.others ? " Red has grown, and blue has shrunk." : "";
      return details.replaceChildren(`Click a box to zoom, or use the arrow keys, Enter and Escape.${legend}`);
    }
    const {box, x, width, row} = drawn;
    const {profile, weights, others} = this.view;
    const {name, place} = profile.functions[box.func];
    /** @type {(weight: number, whole: number) => string} */
    const phrase = (weight, whole) => weights.type.unit === "ppm" ? shareOf(weight, whole) :
      `${amountOf(weight, weights.type)} (${shareOf(weight, whole)})`;
    const other = others ? `, ${profile.facts.changes ? "before" : "in the rest"} ${phrase(box.other, others.whole)}` : "";
    details.replaceChildren(make("b", {}, phrase(box.weight, weights.whole) + other), ` ${name}`, make("br"), place);
    Object.assign(this.cursor.style, {left: `${x}px`, top: `${row * ROW_HEIGHT}px`, width: `${width}px`});
  }

  /** @param {Box | undefined} box */
  zoomTo(box) {
    if (box) choose({zoom: pathTo(box).slice(1).map(step => step.func).join(".")});
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const drawn = this.pointed ?? this.rows[0][0];
    const row = this.rows[drawn.row];
    const below = this.rows[drawn.row + 1]?.filter(other => other.box.parent === drawn.box) ?? [];
    /** @type {Record<string, Drawn | undefined>} */
    const targets = {
      ArrowLeft: row[row.indexOf(drawn) - 1],
      ArrowRight: row[row.indexOf(drawn) + 1],
      ArrowUp: this.at(drawn.row - 1, drawn.x + drawn.width / 2),
      ArrowDown: below.sort((a, b) => b.width - a.width)[0],
    };
    if (event.key === "Enter") this.zoomTo(drawn.box);
    if (event.key === "Escape") choose({zoom: ""});
    if (!(event.key in targets) || event.altKey) return;
    event.preventDefault();
    this.point(targets[event.key] ?? drawn);
    this.cursor.scrollIntoView({block: "nearest"});
  }
}
