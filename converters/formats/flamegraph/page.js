// Zoom and search for the flame graph. Names are only ever read and set as the text of elements.
(() => {
  "use strict";
  /**
   * @typedef {object} Box
   * @property {Element} element
   * @property {Element} rect
   * @property {Element} text
   * @property {string} name
   * @property {string} shortName
   * @property {string} facts
   * @property {number} start
   * @property {number} width
   * @property {number} y
   */
  const margin = 10, characterWidth = 6.7, padding = 3, searchWidth = 220;
  /** @param {string} id */
  const byId = id => /** @type {SVGElement} */ (document.querySelector(`#${id}`));
  const svg = /** @type {SVGSVGElement} */ (byId("boxes").ownerSVGElement);
  const whole = Number(byId("boxes").dataset.whole);
  const isComplete = byId("boxes").dataset.leftOut === "0";
  // Depth first, so a box comes after its callers and before all that it calls.
  /** @type {Box[]} */
  const boxes = Array.from(byId("boxes").children, element => {
    const [title, rect, text, desc] = element.children;
    const [name, ...facts] = (title.textContent ?? "").split("\n");
    return {element, rect, text, name, shortName: desc?.textContent ?? name,
            facts: facts.join("; "), start: Number(element.getAttribute("data-x")),
            width: Number(element.getAttribute("data-w")), y: Number(rect.getAttribute("y"))};
  });
  const indexOf = new Map(boxes.map((box, index) => [box.element, index]));
  let zoomed = 0;

  /** @param {Element} element @param {string} key @param {number} value */
  const setNumber = (element, key, value) => element.setAttribute(key, String(value));

  /**
   * Outer scopes are cut first, so that the function's own name stays.
   * @param {Box} box
   * @param {number} pixels
   */
  function label({name, shortName}, pixels) {
    const room = Math.floor((pixels - 2 * padding) / characterWidth);
    const length = (/** @type {string} */ text) => Array.from(text).length;
    if (room < 3) return "";
    if (length(name) <= room) return name;
    if (length(shortName) <= room) return shortName;
    const scopeEnds = shortName.includes("::") ? /::(?!\{lambda|\{\{closure|operator\(\))/g
                                               : /[./](?!\d|constprop|isra|part\.|cold|lto_priv|$)/g;
    let own = shortName;
    for (const end of shortName.split(/ [(/]/)[0].matchAll(scopeEnds)) {
      own = shortName.slice(end.index + end[0].length);
      if (length(own) < room) return "…" + own;
    }
    return length(own) <= room ? own : Array.from(own).slice(0, room - 1).join("") + "…";
  }

  /** @param {Box} box @param {number} x @param {number} width @param {boolean} isCaller */
  function place(box, x, width, isCaller) {
    box.element.classList.toggle("off", width < 0.1);
    box.element.classList.toggle("caller", isCaller);
    if (width < 0.1) return;
    setNumber(box.rect, "x", x);
    setNumber(box.rect, "width", width > 2 ? width - 0.5 : width);
    setNumber(box.text, "x", x + padding);
    box.text.textContent = label(box, width);
  }

  const graphWidth = () => svg.width.baseVal.value - 2 * margin;

  /** @param {number} index */
  function zoom(index) {
    zoomed = index;
    const root = boxes[index], full = graphWidth(), scale = full / root.width;
    for (let i = index, y = root.y; i-- > 0;) {
      const isCaller = boxes[i].y > y;
      if (isCaller) y = boxes[i].y;
      place(boxes[i], margin, isCaller ? full : 0, isCaller);
    }
    for (let i = index, inside = true; i < boxes.length; ++i) {
      const box = boxes[i];
      inside &&= box === root || box.y < root.y;
      place(box, margin + (box.start - root.start) * scale, inside ? box.width * scale : 0, false);
    }
    byId("reset").classList.toggle("off", index === 0);
  }

  /** @param {string} term */
  function search(term) {
    /** @type {(name: string) => boolean} */
    let matches;
    try {
      const pattern = new RegExp(term, term === term.toLowerCase() ? "i" : "");
      matches = name => name.includes(term) || pattern.test(name);
    } catch {
      matches = name => name.includes(term);
    }
    let sum = 0, end = 0;
    for (const box of boxes) {
      const found = term !== "" && box !== boxes[0] && matches(box.name);
      box.element.classList.toggle("match", found);
      if (!found || box.start < end) continue;  // It is inside a box that has been counted.
      sum += box.width;
      end = box.start + box.width;
    }
    // Frames that were too narrow to draw may match too.
    const share = `${isComplete ? "" : "at least "}${(100 * sum / whole).toFixed(2)}% matched`;
    byId("matched").textContent = term === "" ? "" : share;
  }

  const input = /** @type {HTMLInputElement} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", "input"));
  Object.assign(input, {id: "search", type: "search", placeholder: "Search ( / )"});
  const holder = document.createElementNS(svg.namespaceURI, "foreignObject");
  for (const [key, value] of Object.entries({y: 8, width: searchWidth, height: 24}))
    setNumber(holder, key, value);
  holder.append(input);
  byId("head").append(holder);

  // A deep graph scrolls under its head and its foot.
  function followScroll() {
    const {top, bottom} = svg.getBoundingClientRect();
    byId("head").setAttribute("transform", `translate(0 ${Math.max(0, -top)})`);
    byId("foot").setAttribute("transform", `translate(0 ${Math.min(0, innerHeight - bottom)})`);
  }

  function fitWindow() {
    const right = margin + graphWidth();
    setNumber(holder, "x", right - searchWidth);
    setNumber(byId("matched"), "x", right);
    setNumber(byId("reset"), "x", right - searchWidth - 12);
    zoom(zoomed);
    followScroll();
  }

  /** @param {Event} event */
  const indexAt = event => {
    const element = /** @type {Element} */ (event.target).closest("g");
    return element === null ? undefined : indexOf.get(element);
  };
  byId("boxes").addEventListener("click", event => zoom(indexAt(event) ?? 0));
  byId("reset").addEventListener("click", () => zoom(0));
  svg.addEventListener("mouseover", event => {
    const box = boxes[indexAt(event) ?? -1];
    byId("status").textContent = box ? `${label(box, graphWidth() / 2)}  ${box.facts}` : "";
  });
  input.addEventListener("input", () => search(input.value));
  addEventListener("keydown", event => {
    if (event.key === "Escape") {
      search(input.value = "");
      zoom(0);
    } else if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.focus();
    }
  });
  // A view box is for scaling as an image. As a page, the graph fills the window instead.
  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  addEventListener("resize", fitWindow);
  addEventListener("scroll", followScroll);
  if (svg.parentNode === document) scrollTo(0, svg.height.baseVal.value);
  fitWindow();
})();
