(() => {
  "use strict";
  const margin = 10, characterWidth = 6.7, padding = 3, searchWidth = 220;
  const svg = document.getElementById("boxes").ownerSVGElement;
  const byId = id => svg.getElementById(id);
  const whole = Number(byId("boxes").firstElementChild.dataset.w);
  // Depth first, so a box comes after its callers and before all that it calls.
  const boxes = Array.from(byId("boxes").children, element => {
    const [title, rect, text, desc] = element.children;
    const [name, ...facts] = title.textContent.split("\n");
    return {element, rect, text, name, shortName: desc?.textContent ?? name,
            facts: facts.join("; "), start: Number(element.dataset.x),
            width: Number(element.dataset.w), y: Number(rect.getAttribute("y"))};
  });
  const indexOf = new Map(boxes.map((box, index) => [box.element, index]));
  let zoomed = 0;

  // Outer scopes are cut first, so that the function's own name stays.
  function label({name, shortName}, pixels) {
    const room = Math.floor((pixels - 2 * padding) / characterWidth);
    const length = text => Array.from(text).length;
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

  function place(box, x, width, isCaller) {
    box.element.classList.toggle("off", width < 0.1);
    box.element.classList.toggle("caller", isCaller);
    if (width < 0.1) return;
    box.rect.setAttribute("x", x);
    box.rect.setAttribute("width", width > 2 ? width - 0.5 : width);
    box.text.setAttribute("x", x + padding);
    box.text.textContent = label(box, width);
  }

  const graphWidth = () => svg.width.baseVal.value - 2 * margin;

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

  function search(term) {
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
    byId("matched").textContent = term === "" ? "" : `${(100 * sum / whole).toFixed(2)}% matched`;
  }

  const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input");
  Object.assign(input, {id: "search", type: "search", placeholder: "Search ( / )"});
  const holder = document.createElementNS(svg.namespaceURI, "foreignObject");
  for (const [key, value] of Object.entries({y: 8, width: searchWidth, height: 24}))
    holder.setAttribute(key, value);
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
    holder.setAttribute("x", right - searchWidth);
    byId("matched").setAttribute("x", right);
    byId("reset").setAttribute("x", right - searchWidth - 12);
    zoom(zoomed);
    followScroll();
  }

  const indexAt = event => indexOf.get(event.target.closest("g"));
  byId("boxes").addEventListener("click", event => zoom(indexAt(event)));
  byId("reset").addEventListener("click", () => zoom(0));
  svg.addEventListener("mouseover", event => {
    const box = boxes[indexAt(event)];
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
  if (svg === document.documentElement) scrollTo(0, svg.height.baseVal.value);
  fitWindow();
})();
