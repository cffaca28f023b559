// The panel of reviews. Their text reaches the page only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const reviews = data.rows.map((row) => Object.fromEntries(data.columns.map((name, at) => [name, row[at]])));
const [dialog, form, results, statusLine, more] = ["reader", "filters", "results", "status", "more"].map(
  (id) => document.getElementById(id),
);
const SIDES = ["negative", "neutral", "positive"];
const PAGE_SIZE = 25;
const EXCERPT = 500;

const isPolar = (review) => review.stars !== null && review.polarity !== 1;
const SUBSETS = {
  "": () => true,
  unexplained: (review) => review.unexplained,
  contradicts: (review) => review.contradicts,
  agrees: (review) => isPolar(review) && review.sentiment === review.polarity,
  differs: (review) => isPolar(review) && review.sentiment !== review.polarity,
  unrated: (review) => review.stars === null,
  undated: (review) => review.period < 0,
};

let matches = [];
let wanted = null;

const number = (value) => value.toLocaleString("en");
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function readFilters() {
  const filters = Object.fromEntries(new FormData(form));
  for (const name of ["topic", "polarity", "group", "from", "to"]) {
    filters[name] = filters[name] === "" ? null : Number(filters[name]);
  }
  filters.words = fold(filters.search).split(/\s+/).filter(Boolean);
  return filters;
}

// A mark is [topic, start, end, polarity, score]. With a topic chosen, polarity is its mention's.
function marksOf(review) {
  if (wanted.topic === null) return review.marks;
  return review.marks.filter(
    ([topic, , , side]) => topic === wanted.topic && (wanted.polarity ?? side) === side,
  );
}

function hasWords(review) {
  if (!wanted.words.length) return true;
  review.folded ??= fold([review.text, review.group_name, review.date].join(" "));
  return wanted.words.every((word) => review.folded.includes(word));
}

function fits(review) {
  const { topic, polarity, group, from, to, only } = wanted;
  if (topic === null ? (polarity ?? review.polarity) !== review.polarity : !marksOf(review).length) return false;
  if ((group ?? review.group) !== review.group) return false;
  if ((from !== null || to !== null) && (review.period < (from ?? 0) || review.period > (to ?? Infinity))) return false;
  return SUBSETS[only](review) && hasWords(review);
}

function merit(review) {
  if (wanted.only === "contradicts") return review.contradicts;
  if (wanted.topic !== null) return Math.max(...marksOf(review).map((mark) => mark[4]));
  return review.lean * (review.polarity - 1) - Math.abs(Math.log(review.text.length / 160)) / 5;
}

function setAside(reason) {
  return data.setAside
    .filter(([why]) => why === reason)
    .map(([, row, text]) => ({ row, text, marks: [], stars: null }))
    .filter(hasWords);
}

// `count` is the number that was selected, which covers all reviews even if the page does not.
function refresh(count) {
  wanted = readFilters();
  const used = wanted.only in SUBSETS;
  matches = used
    ? reviews
        .filter(fits)
        .map((review) => [merit(review), review])
        .sort((a, b) => b[0] - a[0])
        .map(([, review]) => review)
    : setAside(wanted.only);
  const found = `${number(matches.length)} review${matches.length === 1 ? "" : "s"}`;
  if (count > matches.length) {
    statusLine.textContent = `A sample of ${number(matches.length)} of the ${number(count)} reviews`;
  } else {
    statusLine.textContent = count === undefined && data.sampled ? `${found} in this page's sample` : found;
  }
  results.replaceChildren();
  showMore();
}

function showMore() {
  const shown = results.children.length;
  results.append(...matches.slice(shown, shown + PAGE_SIZE).map(card));
  more.hidden = results.children.length >= matches.length;
}

// The class of each character that is to be highlighted. Offsets count code points.
function highlights(review, characters) {
  const classes = new Array(characters.length).fill("");
  for (const [, start, end, side] of marksOf(review)) classes.fill(`side-${side}`, start, end);
  if (wanted.words.length) {
    const folded = characters.map(fold);
    const owners = folded.flatMap((piece, at) => new Array(piece.length).fill(at));
    const text = folded.join("");
    for (const word of wanted.words) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        classes.fill("found", owners[at], owners[at + word.length - 1] + 1);
      }
    }
  }
  return classes;
}

function passage(characters, classes, start, end) {
  const paragraph = element("p", "", start > 0 ? "… " : "");
  for (let at = start, stop; at < end; at = stop) {
    for (stop = at + 1; stop < end && classes[stop] === classes[at]; ) stop++;
    const words = characters.slice(at, stop).join("");
    paragraph.append(classes[at] ? element("mark", classes[at], words) : words);
  }
  if (end < characters.length) paragraph.append(" …");
  return paragraph;
}

function card(review) {
  const characters = Array.from(review.text);
  const classes = highlights(review, characters);
  const facts = [
    review.stars === null ? SIDES[review.polarity] : `★ ${review.stars} of 5`,
    review.contradicts ? `reads ${SIDES[review.sentiment]}` : "",
    review.group_name,
    review.date,
    `row ${review.row}`,
  ];
  const item = element("li", "", element("small", "", facts.filter(Boolean).join(" · ")));
  const whole = () => passage(characters, classes, 0, characters.length);
  if (characters.length <= 1.3 * EXCERPT) {
    item.append(whole());
    return item;
  }
  const best = wanted.topic === null ? 0 : marksOf(review).sort((a, b) => b[4] - a[4])[0]?.[1];
  const focus = Math.max(classes.indexOf("found"), 0) || best || 0;
  const start = focus < EXCERPT / 2 ? 0 : Math.min(characters.indexOf(" ", focus - EXCERPT / 2) + 1 || focus, focus);
  const excerpt = passage(characters, classes, start, Math.min(start + EXCERPT, characters.length));
  const expand = element("button", "link", "Read all");
  expand.addEventListener("click", () => {
    excerpt.replaceWith(whole());
    item.tabIndex = -1;
    item.focus();
    expand.remove();
  });
  item.append(excerpt, expand);
  return item;
}

function openReader(query, count) {
  form.reset();
  for (const [name, value] of Object.entries(query)) form.elements[name].value = value;
  refresh(count);
  dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  const source = target.closest("[data-query]");
  if (source) openReader(JSON.parse(source.dataset.query), Number(source.dataset.count));
  if (target.id === "close") dialog.close();
});
form.addEventListener("input", () => refresh());
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
