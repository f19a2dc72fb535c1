// Weight over time for each thread. A drag chooses a range.

import {choose, rangeOf} from "./state.js";
import {amountOf, byId, make, prepareCanvas, themeColour} from "./words.js";
/** @import {View} from "./main.js" */

const MOST_TRACKS = 6;
const TRACK_HEIGHT = 18;
const AXIS_HEIGHT = 16;
const SECONDS = {unit: "ns", scale: 1};

/** @typedef {{name: string, label: string, weight: number, sets: number[]}} Track */

/**
 * The busiest threads, and one track for all the others.
 * @param {View} view
 */
function tracksOf({profile, type, labelSets}) {
  const {labels, values, facts} = profile;
  const weights = new Float64Array(labelSets.length);
  for (let i = 0; i < labels.length; ++i) weights[labels[i]] += Math.abs(values[i * facts.types.length + type]);
  /** @type {Map<string, Track>} */
  const threads = new Map();
  profile.labelSets.forEach((set, id) => {
    if (!labelSets[id] || weights[id] === 0) return;
    const [comm, tid] = [set.get("comm"), set.get("tid")];
    const label = tid ? `tid=${tid}` : comm ? `comm=${comm}` : "";
    const track = threads.get(label) ?? {name: "", label, weight: 0, sets: []};
    track.name = tid ? `${comm ?? "thread"} (${tid})` : comm ?? "all samples";
    track.weight += weights[id];
    track.sets.push(id);
    threads.set(label, track);
  });
  const tracks = [...threads.values()].sort((a, b) => b.weight - a.weight);
  if (tracks.length <= MOST_TRACKS) return tracks;
  const rest = tracks.splice(MOST_TRACKS - 1);
  return [...tracks, {name: `${rest.length} other threads`, label: "", weight: 0, sets: rest.flatMap(track => track.sets)}];
}

/**
 * For each track, the weight in each of `count` equal parts of the time.
 * @param {View} view
 * @param {Track[]} tracks
 * @param {number} count
 */
function binsOf({profile: {labels, values, times, facts, labelSets}, type}, tracks, count) {
  const bins = tracks.map(() => new Float64Array(count));
  const trackOf = new Int32Array(labelSets.length).fill(-1);
  tracks.forEach((track, index) => track.sets.forEach(set => trackOf[set] = index));
  const factor = count / (times[times.length - 1] + 1);
  for (let i = 0; i < times.length; ++i) {
    const track = trackOf[labels[i]];
    if (track >= 0) bins[track][Math.floor(times[i] * factor)] += Math.abs(values[i * facts.types.length + type]);
  }
  return bins;
}

export class Timeline {
  constructor() {
    this.canvas = byId("timeline", HTMLCanvasElement);
    this.shade = make("div", {id: "shade"});
    this.canvas.after(this.shade);
    this.span = 1;
    /** @type {number | null} */
    let start = null;
    /** @param {PointerEvent} event */
    const timeAt = event => this.span * Math.min(Math.max(event.offsetX / this.canvas.clientWidth, 0), 1);
    /** @param {PointerEvent} event */
    const dragged = event => [start ?? 0, timeAt(event)].sort((a, b) => a - b);
    this.canvas.onpointerdown = event => {
      start = timeAt(event);
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = event => start !== null && this.showRange(dragged(event));
    this.canvas.onpointerup = event => {
      const [from, to] = dragged(event);
      start = null;
      const digits = Math.min(Math.max(Math.ceil(13 - Math.log10(this.span)), 0), 9);
      const isClick = to - from < 2 * this.span / this.canvas.clientWidth;
      choose(isClick ? {from: "", to: "", compare: ""} :
        {from: (from / 1e9).toFixed(digits), to: to === this.span ? "" : (to / 1e9).toFixed(digits)});
    };
  }

  /** @param {View} view */
  draw(view) {
    const {times} = view.profile;
    const tracks = tracksOf(view);
    byId("threads", HTMLElement).replaceChildren(...tracks.map(({name, label}) => make("button", {
      name: `thread ${label}`, title: name, disabled: !label,
      onclick: () => choose({label: label === view.state.label ? "" : label}),
    }, name)));
    const context = prepareCanvas(this.canvas, tracks.length * TRACK_HEIGHT + AXIS_HEIGHT);
    const width = this.canvas.clientWidth;
    this.span = times[times.length - 1] + 1;
    // A part with only a sample or two would show the noise of sampling.
    const count = Math.ceil(Math.min(width / 3, Math.max(times.length / 8, 40)));
    const bins = binsOf(view, tracks, count);
    const [lane, bar, faint] = ["lane", "bar", "faint"].map(themeColour);
    const peaks = bins.map(row => Math.max(...row));
    const peak = Math.max(...peaks.filter((_, track) => tracks[track].weight > 0));
    bins.forEach((row, track) => {
      const bottom = (track + 1) * TRACK_HEIGHT - 2;
      context.fillStyle = lane;
      context.fillRect(0, bottom, width, 2 - TRACK_HEIGHT);
      context.fillStyle = bar;
      row.forEach((weight, bin) => {
        const height = weight && Math.max((TRACK_HEIGHT - 2) * weight / Math.max(peak, peaks[track]), 1);
        const left = Math.round(bin * width / count);
        context.fillRect(left, bottom, Math.round((bin + 1) * width / count) - left, -height);
      });
    });
    const power = 10 ** Math.floor(Math.log10(this.span / 4));
    const step = power * ([5, 2].find(factor => factor * power <= this.span / 4) ?? 1);
    context.fillStyle = faint;
    for (let time = 0; time < this.span * 0.96; time += step) {
      const text = time >= 1e9 ? `${time / 1e9} s` : amountOf(time, SECONDS);
      context.fillRect(width * time / this.span, tracks.length * TRACK_HEIGHT, 1, AXIS_HEIGHT - 4);
      context.fillText(text, width * time / this.span + 4, tracks.length * TRACK_HEIGHT + AXIS_HEIGHT / 2);
    }
    this.showRange(rangeOf(view.state));
  }

  /** @param {number[]} range */
  showRange([from, to]) {
    this.shade.hidden = from === 0 && to === Infinity;
    const [left, right] = [from, to].map(time => Math.min(time / this.span, 1) * this.canvas.clientWidth);
    Object.assign(this.shade.style, {left: `${this.canvas.offsetLeft + left}px`, width: `${right - left}px`});
  }
}
