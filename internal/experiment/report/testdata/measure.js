// Measures the page in each iframe, and leaves the results as JSON in the element "out". See browser_test.go.

const all = (parent, selector) => [...parent.querySelectorAll(selector)].filter((e) => e.checkVisibility());
const box = (r) => ({ left: r.left, right: r.right, top: r.top, bottom: r.bottom });
const boxOf = (element) => element && box(element.getBoundingClientRect());

// texts returns a box for each line of each visible piece of text, with that of the block which should hold it.
function texts(page) {
  const found = [];
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement;
    if (!node.data.trim() || !parent.checkVisibility()) continue;
    const range = page.createRange();
    range.selectNode(node);
    const style = page.defaultView.getComputedStyle(parent);
    const holder = boxOf(parent.closest("th, td, figure, pre, body"));
    for (const r of range.getClientRects()) {
      // A space at which code wraps may hang past the end of its line.
      const right = style.whiteSpace == "pre-wrap" ? Math.min(r.right, Math.max(holder.right, r.right - 8)) : r.right;
      if (r.width > 0) found.push({ text: node.data.slice(0, 40), size: parseFloat(style.fontSize), box: { ...box(r), right }, holder });
    }
  }
  return found;
}

const ticks = (labels) => labels.map((label) => ({ text: label.textContent, box: boxOf(label) }));

// vertices returns the points of a path on the screen.
function vertices(path) {
  const matrix = path.getScreenCTM();
  return [...path.getAttribute("d").matchAll(/(-?[\d.]+),(-?[\d.]+)/g)].map(([, x, y]) => {
    const p = new DOMPoint(x, y).matrixTransform(matrix);
    return { x: p.x, y: p.y };
  });
}

const chart = (figure) => ({
  title: figure.querySelector("figcaption").textContent,
  xTitle: figure.querySelector(".title").textContent,
  frame: boxOf(figure.querySelector(".frame")),
  xTicks: ticks(all(figure, ".across span")),
  yTicks: ticks(all(figure, ".frame span")),
  xGrid: all(figure, ".grid:not(.upward)").map(boxOf),
  yGrid: all(figure, ".grid.upward").map(boxOf),
  lines: all(figure, "g g").map((line) => all(line, "path").flatMap(vertices)),
});

const forest = (page, kind) => ({
  axes: all(page, `.plot.${kind} .across`).map((axis) => ticks(all(axis, "span"))),
  rows: [...page.querySelectorAll(`tbody .plot.${kind} svg`)].map((svg) => {
    const part = (selector) => boxOf(svg.querySelector(selector));
    if (!svg.checkVisibility()) return null;
    return { frame: boxOf(svg), grid: all(svg, ".grid").map(boxOf), range: part(".range"), mean: part("circle"), zero: part(".zero"), margin: part("rect") };
  }),
});

addEventListener("load", () => {
  const layouts = [...document.querySelectorAll("iframe")].map(({ contentDocument: page }) => ({
    scrollWidth: page.documentElement.scrollWidth,
    texts: texts(page),
    charts: all(page, "figure").map(chart),
    scores: forest(page, "score"),
    differences: forest(page, "difference"),
  }));
  const out = document.getElementById("out");
  out.textContent = JSON.stringify(layouts, (_, value) => (typeof value == "number" ? Math.round(value * 20) / 20 : value));
  document.body.replaceChildren(out);
});
