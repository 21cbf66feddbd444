// What any page may use: charts beside their numbers, and long tables. Text enters the page as text nodes only.
"use strict";

const iku = { precision: 3, alwaysLegend: false };

iku.element = (tag, properties = {}, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null));
  return node;
};

iku.dataOf = (node) => JSON.parse(node.querySelector("script").textContent);

iku.swatch = (colour) => iku.element("span", { className: "swatch", style: `background:${colour}` });

/** Cells as text. Whole numbers get no decimals, unless others in their column have some. */
iku.formatter = (column) => {
  const whole = column.every((cell) => typeof cell !== "number" || Number.isInteger(cell));
  const decimals = whole ? 0 : iku.precision;
  return (cell) => {
    if (typeof cell !== "number") return cell ?? "";
    const size = Math.abs(cell);
    return size && (size < 0.5 * 10 ** -decimals || size >= 1e12) ? cell.toExponential(1) : cell.toFixed(decimals);
  };
};

/** Buttons and a number box that choose one of `count` pages, from 0. */
iku.pager = (word, count, current, choose) => {
  const go = (page) => choose(Math.min(Math.max(Math.round(page) || 0, 0), count - 1));
  const button = (text, label, page) =>
    iku.element("button", { ariaLabel: label, disabled: page < 0 || page >= count, onclick: () => go(page) }, text);
  const box = iku.element("input", { type: "number", min: 1, max: count, value: current + 1, ariaLabel: word });
  box.onchange = () => setTimeout(go, 0, box.value - 1);
  const parts = [button("‹", `Previous ${word.toLowerCase()}`, current - 1), word, box, `of ${count.toLocaleString("en")}`];
  parts.push(button("›", `Next ${word.toLowerCase()}`, current + 1));
  return iku.element("div", { className: "controls", hidden: count < 2 }, ...parts);
};

/**
 * Fill `node` with a table that sorts and turns pages. `heads[c]()` gives a title's nodes; `link(row)` is where the
 * first cell leads; `dress(tr, row)` may alter a row.
 */
iku.grid = (node, { heads, columns, pageRows = 25, link, dress }) => {
  const formats = columns.map(iku.formatter);
  const kinds = columns.map((column) => (column.some((cell) => typeof cell === "number") ? "" : "text"));
  const order = columns[0].map((_, row) => row);
  const words = new Intl.Collator("en", { numeric: true });
  let sorted = { column: -1, sign: 1 };

  const sort = (column) => {
    const cells = columns[column];
    const sign = sorted.column === column ? -sorted.sign : 1;
    const rank = (cell) => (typeof cell === "number" ? 0 : cell ? 1 : 2);
    const compare = (a, b) => rank(a) - rank(b) || sign * (rank(a) ? words.compare(a ?? "", b ?? "") : a - b);
    order.sort((a, b) => compare(cells[a], cells[b]));
    sorted = { column, sign };
    show(0);
  };
  const head = (title, column) => {
    const ariaSort = column !== sorted.column ? null : sorted.sign > 0 ? "ascending" : "descending";
    const button = iku.element("button", { onclick: () => sort(column) }, ...title());
    return iku.element("th", { className: kinds[column], ariaSort }, button);
  };
  const line = (row) => {
    const cells = columns.map((column, c) => formats[c](column[row]));
    if (link) cells[0] = iku.element("a", { href: link(row) }, cells[0]);
    const tr = iku.element("tr", {}, ...cells.map((cell, c) => iku.element("td", { className: kinds[c] }, cell)));
    dress?.(tr, row);
    return tr;
  };
  const show = (page) => {
    const top = iku.element("thead", {}, iku.element("tr", {}, ...heads.map(head)));
    const body = iku.element("tbody", {}, ...order.slice(page * pageRows, (page + 1) * pageRows).map(line));
    const table = iku.element("div", { className: "scroll" }, iku.element("table", { className: "grid" }, top, body));
    node.replaceChildren(table, iku.pager("Page", Math.ceil(order.length / pageRows), page, show));
  };
  show(0);
};

/** Fill a figure with a chart of `iku.views.charts`. Resolves to the plot once that is drawn. */
iku.chart = (() => {
  const MAX_DATA_ROWS = 2000;
  // Plotly reads tags in its text.
  const literal = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

  const shortTitle = (title) => (/^\S{1,12}( |$)/.exec(title)?.[0] ?? "Result").trim();

  function dataTable(chart) {
    const alone = chart.series.length === 1;
    const columns = [[chart.kind === "line" ? "Move" : "Value", chart.labels, ""]];
    for (const series of chart.series) {
      columns.push([alone ? shortTitle(chart.y_title) : iku.swatch(series.colour), series.y, series.name]);
      if (alone && series.margin) columns.push(["±", series.margin, "Half the 95% interval"]);
      if (alone && series.count) columns.push(["n", series.count, "How many"]);
    }
    const formats = columns.map(([, cells]) => iku.formatter(cells));
    const heads = columns.map(([head, , title]) => iku.element("th", { title }, head));
    const rows = chart.labels.slice(0, MAX_DATA_ROWS).map((_, row) =>
      iku.element("tr", {}, ...columns.map(([, cells], c) => iku.element("td", {}, formats[c](cells[row])))));
    const body = iku.element("tbody", {}, ...rows);
    const table = iku.element("table", {}, iku.element("thead", {}, iku.element("tr", {}, ...heads)), body);
    const more = chart.labels.length - rows.length;
    return iku.element("div", { className: "data", tabIndex: 0 }, table, more ? `and ${more} more` : null);
  }

  function band(x, series) {
    const known = x.map((_, i) => i).filter((i) => series.margin[i] != null);
    const edge = (sign) => known.map((i) => series.y[i] + sign * series.margin[i]);
    const along = known.map((i) => x[i]);
    const outline = { x: [...along, ...[...along].reverse()], y: [...edge(1), ...edge(-1).reverse()] };
    return { ...outline, mode: "none", fill: "toself", fillcolor: `${series.colour}22`, hoverinfo: "skip" };
  }

  function trace(chart, x, series) {
    const format = iku.formatter(series.y);
    const hovertext = series.y.map((y, i) => {
      const margin = series.margin?.[i] != null ? ` ± ${series.margin[i].toFixed(iku.precision)}` : "";
      const count = series.count ? ` (n = ${series.count[i]})` : "";
      return literal(`${series.name}, ${chart.labels[i]}: ${format(y)}${margin}${count}`);
    });
    const common = { x, y: series.y, hovertext, hoverinfo: "text", marker: { color: series.colour, size: 4.5 } };
    if (chart.kind === "bars") return { ...common, type: "bar" };
    const line = { color: series.colour, width: x.length > 60 ? 1.2 : 2, shape: chart.kind === "steps" ? "hv" : "linear" };
    const mode = series.dots ? "markers" : series.y.filter((y) => y != null).length > 60 ? "lines" : "lines+markers";
    return { ...common, mode, line, connectgaps: true };
  }

  /** A few games make a very wide band, which must not flatten the lines. Counts start from 0. */
  function yAxis(chart) {
    const known = (name) => chart.series.flatMap((series) => series[name] ?? []).filter((value) => value != null).sort((a, b) => a - b);
    const [ys, margins] = [known("y"), known("margin")];
    const span = ys.at(-1) - ys[0];
    if (!margins.length || !span) return { rangemode: ys[0] >= 0 && ys.every(Number.isInteger) ? "tozero" : "normal" };
    const room = Math.min(margins[Math.floor(margins.length * 0.75)], span) + span * 0.05;
    return { range: [Math.max(ys[0] - room, ys[0] >= 0 ? -span * 0.04 : -Infinity), ys.at(-1) + room] };
  }

  function draw(plot, chart) {
    const x = chart.x ?? chart.labels.map(literal);
    const axis = (title, more) => ({
      title: { text: literal(title), standoff: 8, font: { size: 12 } }, automargin: true, gridcolor: "#edeff3", zerolinecolor: "#b9c0cc", ...more,
    });
    const layout = {
      margin: { l: 10, r: 6, t: 6, b: 10 },
      font: { family: getComputedStyle(plot).fontFamily, size: 11, color: "#4d5669" },
      xaxis: axis(chart.x_title, { type: chart.x ? "linear" : "category", showgrid: false, zeroline: false, ticks: "outside", tickcolor: "#cdd3de" }),
      yaxis: axis(chart.y_title, chart.y_axis ?? yAxis(chart)),
      showlegend: false,
      bargap: chart.x ? 0.08 : 0.35,
    };
    const bands = chart.series.filter((series) => series.margin).map((series) => band(x, series));
    const traces = [...bands, ...chart.series.map((series) => trace(chart, x, series))];
    return Plotly.newPlot(plot, traces, layout, { displayModeBar: false, responsive: true });
  }

  // One plot at a time, so that the page shows and scrolls while the rest are drawn.
  let queue = Promise.resolve();
  return (figure, chart, title = chart.title) => {
    const plot = iku.element("div", { className: "plot" });
    const legend = chart.series.map((s) => iku.element("span", { className: "legend" }, iku.swatch(s.colour), s.name));
    const caption = iku.element("figcaption", {}, iku.element("span", {}, title), ...(legend.length > 1 || iku.alwaysLegend ? legend : []));
    figure.replaceChildren(caption, iku.element("div", { className: "beside" }, plot, dataTable(chart)));
    queue = queue
      .then(() => new Promise((resume) => setTimeout(resume)))
      .then(() => (plot.isConnected ? draw(plot, chart) : null))
      .catch(console.error);
    return queue;
  };
})();

/** Replace a node's children, and release their plots. */
iku.refill = (node, ...children) => {
  node.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
  node.replaceChildren(...children);
};

addEventListener("DOMContentLoaded", () => {
  for (const figure of document.querySelectorAll("figure.chart:has(script)")) iku.chart(figure, iku.dataOf(figure));
});
