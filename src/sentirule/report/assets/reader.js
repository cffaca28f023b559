// The panel of reviews, and its filters.

const [dialog, form, results, statusLine, more] = ["reader", "filters", "results", "status", "more"].map(byId);
const PAGE_SIZE = 25;

const starsSide = ({ stars }) => (stars === null ? null : (stars > 2.5) + (stars >= 3.5));
const isPolar = (review) => !review.setAside && [0, 2].includes(starsSide(review));
const SUBSETS = {
  "": (review) => review.counted,
  read: (review) => !review.setAside,
  unread: (review) => review.counted && review.setAside,
  unexplained: (review) => review.unexplained,
  contradicts: (review) => review.contradicts,
  agrees: (review) => isPolar(review) && review.sentiment === starsSide(review),
  differs: (review) => isPolar(review) && review.sentiment !== starsSide(review),
  unrated: (review) => review.counted && review.stars === null,
  undated: (review) => review.counted && review.dateProblem,
  date: (review, reason) => review.counted && review.dateProblem === reason,
  aside: (review, reason) => review.setAside === reason,
  language: (review, code) => !review.setAside && review.language === code,
};

let matches = [];
let wanted = null;

function readFilters() {
  const filters = Object.fromEntries(new FormData(form));
  for (const name of ["topic", "polarity", "group", "question"]) filters[name] = filters[name] ? Number(filters[name]) : null;
  const [subset, detail] = filters.only.split(":");
  return { ...filters, subset, detail, patterns: searchPatterns(filters.search) };
}

// With a topic or a question chosen, the polarity is that of the mention or the answer.
const fitsPart = (part) => (wanted.question ?? part.question) === part.question && (wanted.polarity ?? part.polarity) === part.polarity;

function mentionsOf(review) {
  if (wanted.topic === null) return review.mentions.filter(({ topic }) => data.topics[topic].kind !== "aspect");
  return review.mentions.filter((mention) => mention.topic === wanted.topic && fitsPart(mention));
}

function isWithin(review, { group, from, to }) {
  if ((group ?? review.group) !== review.group) return false;
  return !(from || to) || (review.date !== null && !review.dateProblem && review.date >= (from || "") && review.date <= (to || "9999"));
}

function fits(review) {
  if (!SUBSETS[wanted.subset](review, wanted.detail) || !isWithin(review, wanted)) return false;
  if (wanted.topic !== null) {
    if (!mentionsOf(review).length) return false;
  } else if (wanted.question !== null) {
    if (!review.answers.some(fitsPart)) return false;
  } else if ((wanted.polarity ?? review.polarity) !== review.polarity) return false;
  return hasWords(review, wanted.patterns);
}

function merit(review) {
  if (wanted.subset === "contradicts") return review.contradicts;
  if (wanted.topic !== null) return Math.max(...mentionsOf(review).map((mention) => mention.score));
  return review.setAside ? -100 : review.lean * (review.polarity - 1) - Math.abs(Math.log(review.text.length / 160)) / 5;
}

// `count` is the number that was selected, which covers all reviews even if the page does not.
function refresh(count) {
  wanted = readFilters();
  matches = reviews
    .filter(fits)
    .map((review) => [merit(review), review])
    .sort((a, b) => b[0] - a[0])
    .map(([, review]) => review);
  const found = counted(matches.length, wanted.subset === "aside" ? "row" : "review");
  if (count > matches.length) {
    statusLine.textContent = `A sample of ${number(matches.length)} of the ${number(count)} reviews`;
  } else {
    statusLine.textContent = count === undefined && data.sampled ? `${found} in this page's sample` : found;
  }
  const subset = wanted.subset && form.elements.only.selectedOptions[0].text;
  byId("reader-title").textContent = data.topics[wanted.topic]?.name || subset || data.groups[wanted.group] || "Reviews";
  results.replaceChildren();
  showMore();
  byId("scroller").scrollTop = 0;
}

function showMore() {
  const shown = results.children.length;
  const cards = matches.slice(shown, shown + PAGE_SIZE).map((review) => card(review, mentionsOf(review), wanted.patterns));
  results.append(...cards);
  more.hidden = results.children.length >= matches.length;
  return cards[0];
}

function openReader(query, count) {
  form.reset();
  for (const [name, value] of Object.entries(query)) form.elements[name].value = value ?? "";
  dialog.showModal();
  refresh(count);
  // An entry of its own in the history lets Back close the panel instead of the report.
  if (!history.state?.reading) history.pushState({ reading: true }, "");
}

addGroups(form.elements.group);
document.addEventListener("click", (event) => {
  const source = event.target.closest("[data-query]");
  if (!source) return;
  event.preventDefault();
  openReader(JSON.parse(source.dataset.query), Number(source.dataset.count));
});
byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => !dialog.open && history.state?.reading && history.back());
addEventListener("popstate", () => dialog.close());
if (history.state?.reading) history.replaceState(null, "");
form.addEventListener("input", () => refresh());
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => showMore().focus());
