// The charts over time. Selecting a point opens its reviews.

const CHART_HEIGHT = 190;
const PRINT_WIDTH = 320;
const LABEL_WIDTH = 84;
const LEAST_TO_SCALE = 5; // reviews; a point with fewer may lie off the chart
const SHARES = { format: (share) => `${+(100 * share).toFixed(1)}%`, range: (low, high) => [0, Math.min(1.1 * high || 1, 1)] };
const LOOKS = {
  "(average rating)": { tone: "ink", format: (stars) => String(+stars.toFixed(2)), range: (low, high) => [Math.max(Math.floor(low - 0.2), 1), Math.min(Math.ceil(high + 0.2), 5)] },
  "(NPS)": { tone: "ink", format: (score) => String(Math.round(score)), range: () => [-100, 100] },
  "(reviews)": { tone: "positive", format: number, range: (low, high) => [0, 1.1 * high], bars: true },
  praise: { ...SHARES, tone: "positive" },
  request: { ...SHARES, tone: "request" },
  aspect: { ...SHARES, tone: "quiet" },
};

// A canvas does not follow the page's colours, so each drawing asks for them again.
const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function drawChart(holder) {
  const chart = data.charts[holder.dataset.chart];
  const { tone, format, range, bars } = LOOKS[chart.kind] ?? { ...SHARES, tone: "negative" };
  const places = chart.label.map((_, at) => at);
  const label = (at) => chart.label[at] + (chart.partial[at] ? " (partial)" : "");
  const hollow = (at) => chart.partial[at] || (!bars && chart.thin[at]);
  const values = (keep) => chart.value.map((value, at) => (keep(at) ? value : null));
  const scaled = [...values((at) => bars || !chart.thin[at] || chart.total[at] >= LEAST_TO_SCALE), ...chart.level].filter((value) => value !== null);
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const text = { stroke: colour("quiet"), font, ticks: { show: false } };
  // As many names as have room, counted back from the latest.
  const splits = (plot) => {
    const step = Math.ceil((places.length * LABEL_WIDTH) / Math.max(plot.width - 70, LABEL_WIDTH));
    return places.filter((at) => (places.length - 1 - at) % step === 0);
  };
  const stroke = colour(tone);
  const none = { show: false };
  const columns = uPlot.paths.bars({ size: [0.7, 50] });
  const line = values((at) => !chart.thin[at] || chart.partial[at]);
  const hasLongGap = /10{3,}1/.test(line.map((value) => +(value !== null)).join(""));
  const marks = bars
    ? [
        [values((at) => !hollow(at)), { paths: columns, fill: stroke, width: 0, points: none }],
        [values(hollow), { paths: columns, stroke, width: 1.5, points: none }],
      ]
    : [
        [chart.level, { stroke: colour("quiet"), width: 1, dash: [4, 3], points: none }],
        [line, { stroke, width: 2, spanGaps: !hasLongGap, points: { show: places.length <= 45 || hasLongGap, size: 5, fill: stroke } }],
        [values(hollow), { stroke, width: 0, points: { show: true, size: 8, width: 1.5, fill: colour("paper") } }],
      ];
  const readout = element("small", "readout");
  const describe = ({ cursor: { idx: at } }) => {
    const figure = at === null || chart.value[at] === null ? "" : bars ? "" : `${format(chart.value[at])} of `;
    readout.textContent = at === null ? "" : `${label(at)}: ${figure}${counted(chart.total[at], "review")}`;
  };
  const shadeYears = (plot) => {
    const years = chart.byYear.filter(Boolean).length;
    if (!years) return;
    const { ctx, bbox } = plot;
    ctx.save();
    Object.assign(ctx, { fillStyle: colour("wash")(), font: font.replace("12", 11 * devicePixelRatio), textAlign: "left", textBaseline: "top" });
    ctx.fillRect(bbox.left, bbox.top, (bbox.width * years) / places.length, bbox.height);
    ctx.fillStyle = colour("quiet")();
    ctx.fillText("by year", bbox.left + 3, bbox.top + 3);
    ctx.restore();
  };
  const options = {
    width: holder.clientWidth || PRINT_WIDTH,
    height: CHART_HEIGHT,
    padding: [10, 30, 0, 0],
    legend: none,
    cursor: { y: false, drag: { x: false }, points: none },
    hooks: { setLegend: [describe], drawClear: [shadeYears] },
    scales: { x: { time: false, range: [-0.5, places.length - 0.5] }, y: { range: range(Math.min(...scaled), Math.max(...scaled)) } },
    axes: [
      { ...text, size: 40, grid: none, splits, values: (plot, ticks) => ticks.map((at) => label(at).replace(" (", "\n(")) },
      { ...text, size: 50, grid: { stroke: colour("line"), width: 1 }, values: (plot, ticks) => ticks.map(format) },
    ],
    series: [{}, ...marks.map(([, series]) => series)],
  };
  const plot = new uPlot(options, [places, ...marks.map(([points]) => points)], holder);
  holder.append(readout);
  plot.over.addEventListener("click", ({ offsetX }) => {
    const at = plot.posToIdx(offsetX);
    openReader({ ...chart.query, from: chart.from[at], to: chart.to[at] }, chart.count[at]);
  });
  const redraw = (width) => width && plot.batch(() => plot.setSize({ width, height: CHART_HEIGHT }));
  new ResizeObserver(() => holder.clientWidth === plot.width || isPrinting() || redraw(holder.clientWidth)).observe(holder);
  return (width) => redraw(width ?? holder.clientWidth);
}

const isPrinting = () => document.documentElement.classList.contains("printing");
const redraws = [...document.querySelectorAll("[data-chart]")].map(drawChart);
function redrawAll(printing) {
  document.documentElement.classList.toggle("printing", printing);
  for (const redraw of redraws) redraw(printing ? PRINT_WIDTH : undefined);
}
addEventListener("beforeprint", () => redrawAll(true));
addEventListener("afterprint", () => redrawAll(false));
for (const query of ["(prefers-color-scheme: dark)", "(forced-colors: active)"]) {
  matchMedia(query).addEventListener("change", () => redrawAll(isPrinting()));
}
