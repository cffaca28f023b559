// The charts over time. Selecting a period opens its reviews.

const STYLE = getComputedStyle(document.body);
const colour = (name) => STYLE.getPropertyValue(`--${name}`).trim();
const percent = (value) => `${+value.toFixed(1)}%`;
const CHART_HEIGHT = 210;
const PRINT_WIDTH = 320;

function describeChart({ chart, trend }) {
  const each = (read) => data.periods.map(read);
  const steady = (read) => each((p, at) => (p.reviews < data.leastInPeriod ? null : read(p, at)));
  const share = { axis: "Share of reviews", format: percent };
  if (chart === "trend") {
    const { counts, query, kind } = data.trends[trend];
    const tone = { problem: "negative", praise: "positive", aspect: "quiet" }[kind];
    return { ...share, tone, query, counts, values: steady((p, at) => (100 * counts[at]) / p.reviews) };
  }
  if (chart === "negative") {
    const values = steady((p) => (100 * p.negative) / p.reviews);
    return { ...share, tone: "negative", query: { polarity: 0 }, counts: each((p) => p.negative), values };
  }
  const counts = each((p) => p.reviews);
  if (chart === "stars") {
    const format = (value) => String(+value.toFixed(2));
    return { axis: "Stars", format, tone: "ink", range: [1, 5], counts, values: steady((p) => p.stars) };
  }
  return { axis: "Reviews", format: number, tone: "positive", bars: true, counts, values: counts };
}

function drawChart(holder) {
  const { axis, format, tone, range, bars, query, counts, values } = describeChart(holder.dataset);
  const times = data.periods.map((period) => Date.parse(period.period) / 864e5);
  const labelAt = (time) => data.periods[times.indexOf(time)]?.label ?? "";
  const step = (times.at(-1) - times[0]) / (times.length - 1);
  const font = `12px ${STYLE.fontFamily}`;
  const text = { stroke: colour("quiet"), font, labelFont: font, ticks: { show: false } };
  // As many periods as have room for their names.
  const splits = (plot) => {
    const gap = ((times.at(-1) - times[0] + step) * 85) / (plot.width - 70);
    return times.reduce((kept, time) => (time - (kept.at(-1) ?? -Infinity) >= gap ? [...kept, time] : kept), []);
  };
  const look = bars
    ? { paths: uPlot.paths.bars({ size: [0.7, 50] }), fill: colour(tone), width: 0, points: { show: false } }
    : { width: 2, points: { show: times.length <= 40, size: 5, fill: colour(tone) } };
  const options = {
    width: holder.clientWidth,
    height: CHART_HEIGHT,
    padding: [12, 24, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: [times[0] - step / 2, times.at(-1) + step / 2] },
      y: { range: range ?? ((plot, low, high) => [0, 1.08 * high || 1]) },
    },
    axes: [
      { ...text, size: 28, grid: { show: false }, splits, values: (plot, ticks) => ticks.map(labelAt) },
      { ...text, label: axis, labelSize: 18, grid: { stroke: colour("line"), width: 1 }, values: (plot, ticks) => ticks.map(format) },
    ],
    series: [
      { label: "Period", value: (plot, time) => labelAt(time) },
      { ...look, label: axis, stroke: colour(tone), value: (plot, value) => (value === null ? "" : format(value)) },
    ],
  };
  const plot = new uPlot(options, [times, values], holder);
  plot.over.addEventListener("click", () => {
    const at = plot.cursor.idx;
    if (at !== null) openReader({ ...query, from: at, to: at }, counts[at]);
  });
  const resize = (width) => plot.batch(() => plot.setSize({ width, height: CHART_HEIGHT }));
  new ResizeObserver(() => holder.clientWidth === plot.width || resize(holder.clientWidth)).observe(holder);
  addEventListener("beforeprint", () => resize(PRINT_WIDTH));
  addEventListener("afterprint", () => resize(holder.clientWidth));
}

document.querySelectorAll("[data-chart]").forEach(drawChart);
