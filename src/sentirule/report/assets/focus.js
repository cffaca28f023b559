// Choosing a group or a span of dates ranks the problems again, by their counts within it.

const FIRST_SHOWN = 10;
const focusForm = byId("focus");

function readFocus() {
  const [group, since, until] = ["within", "since", "until"].map((name) => {
    const { value } = focusForm.elements[name];
    return value === "" ? null : Number(value);
  });
  if (since === null && until === null) return { group, dated: false };
  const [first, last] = [since ?? 0, until ?? data.periods.length - 1].sort((a, b) => a - b);
  return { group, dated: true, first, last, from: data.periods[first].from, to: data.periods[last].to };
}

function bestQuotes(topic, chosen) {
  const found = chosen.flatMap((review) => {
    const own = review.mentions.filter((mention) => mention.topic === topic);
    return own.length ? [[review, own.reduce((a, b) => (b.score > a.score ? b : a))]] : [];
  });
  const quotes = found.sort((a, b) => b[1].score - a[1].score).slice(0, 6).map(([review, mention]) => quotation(review, mention));
  return [...new Map(quotes.map((quote) => [quote.textContent, quote])).values()].slice(0, 2);
}

function rankWithin() {
  const { group, dated, first, last, from, to } = readFocus();
  const isWhole = group === null && !dated;
  byId("whole").hidden = !isWhole;
  byId("focused").hidden = isWhole;
  byId("unexplained")?.toggleAttribute("hidden", !isWhole);
  if (isWhole) return;

  // The cells count every review, even where the page holds only a sample.
  const inside = data.cells.period.map((period, at) => (group ?? data.cells.group[at]) === data.cells.group[at] && (!dated || (period >= first && period <= last)));
  const sum = (counts, keep) => counts.reduce((total, count, at) => total + (keep(at) ? count : 0), 0);
  const total = sum(data.cells.reviews, (at) => inside[at]);
  const rest = sum(data.cells.reviews, (at) => !inside[at]);
  const problems = data.counts
    .map(({ topic, cell, reviews }) => ({ topic, count: sum(reviews, (at) => inside[cell[at]]), elsewhere: sum(reviews, (at) => !inside[cell[at]]) }))
    .filter(({ count }) => count)
    .sort((a, b) => b.count - a.count);
  const broad = problems.filter(({ topic }) => data.topics[topic].parent < 0);
  const query = { group, from, to };
  const chosen = reviews.filter((review) => isWithin(review, query));
  const name = (topic) => element("span", "name", data.topics[topic].name);

  const rows = broad.map(({ topic, count, elsewhere }, at) => {
    const bar = element("i");
    bar.style.width = `${(100 * count) / broad[0].count}%`;
    const narrower = problems.filter((other) => data.topics[other.topic].parent === topic);
    const parts = narrower.map((part) => element("small", "", "Including ", link(number(part.count), part.count, { ...query, topic: part.topic }), ": ", name(part.topic)));
    return element(
      "article", at < FIRST_SHOWN ? "" : "extra",
      element("span", "rank", at + 1),
      element("div", "what", element("h3", "", name(topic)), ...bestQuotes(topic, chosen), ...parts),
      element("div", "number", link(number(count), count, { ...query, topic }), element("small", "", element("span", "narrow", "reviews"))),
      element("div", "cost", element("div", "track", bar), element("strong", "", percent(count / total)), " here", rest ? element("small", "", `${percent(elsewhere / rest)} in the other reviews`) : ""),
    );
  });
  const span = dated && [...new Set([first, last].map((at) => data.periods[at].label))].join(" to ");
  const where = [data.groups[group], span].filter(Boolean).join(", ");
  const [note, list] = byId("focused").children;
  const within = link(counted(total, "review"), total, { ...query, only: "read" });
  note.replaceChildren(element("strong", "", `${where}: `), rows.length ? "ranked by count among " : "no problem comes up in ", within, ".");
  const expand = element("button", "expand screen", `Show all ${rows.length} problems`);
  expand.setAttribute("aria-expanded", false);
  list.classList.remove("open");
  list.replaceChildren(...rows, rows.length > FIRST_SHOWN ? expand : "");
}

if (focusForm) {
  addGroups(focusForm.elements.within);
  for (const name of ["since", "until"]) focusForm.elements[name].append(...data.periods.map((period, at) => new Option(period.label, at)));
  focusForm.addEventListener("input", rankWithin);
}
