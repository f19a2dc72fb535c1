// Amounts as people read them, and elements whose text is only ever text.

/** @type {Record<string, [number, string][]>} */
const UNIT_STEPS = {
  ns: [[1, "ns"], [1e3, "us"], [1e6, "ms"], [1e9, "s"], [6e10, "min"], [3.6e12, "h"]],
  b: [[1, "B"], [2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"], [2 ** 40, "TiB"]],
  count: [[1e6, "M"], [1e9, "G"], [1e12, "T"], [1e15, "P"]],
};

/**
 * As `profconv top` prints it.
 * @param {number} stored
 * @param {{unit: string, scale: number}} type
 */
export function amountOf(stored, {unit, scale}) {
  const amount = stored * scale;
  if (unit === "ppm") return `${(amount / 1e4).toFixed(2)}%`;
  if (amount === 0) return "0";
  const isCount = unit !== "ns" && unit !== "b";
  if (isCount && Math.abs(amount) < 999999.5) {
    return Math.abs(amount) >= 99.95 ? amount.toFixed(0) : `${Number(amount.toPrecision(3))}`;
  }
  const steps = UNIT_STEPS[isCount ? "count" : unit];
  const [size, suffix] = steps.find(([step]) => Math.abs(amount) / step < 999.5) ?? steps[steps.length - 1];
  const scaled = Math.abs(amount / size);
  const decimals = (size === 1 && Number.isInteger(scaled)) || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
  return `${(amount / size).toFixed(decimals)} ${suffix}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function shareOf(part, whole) {
  return `${(100 * part / (whole || 1)).toFixed(2)}%`;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * An element of page.html.
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page lacks #${id}`);
  return element;
}

/**
 * Gives a canvas its height, and a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
export function prepareCanvas(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

/** @param {string} name Of a variable of page.css. */
export function themeColour(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}
