// The page's data, and what all scripts share. Users' text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const SIDES = ["negative", "neutral", "positive"];
const FILLER = "\ufeff"; // pads a decoded entity, so that offsets hold

const reviews = data.reviews.row.map((_, at) => {
  const review = {};
  for (const name in data.reviews) review[name] = data.reviews[name][at];
  review.mentions = review.mentions.map(([topic, question, polarity, score, start, end, quoteStart, quoteEnd, ...marks]) => (
    { topic, question, polarity, score, start, end, quoteStart, quoteEnd, marks }
  ));
  review.answers = review.answers.map(([question, polarity, start, end]) => ({ question, polarity, start, end }));
  return review;
});

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A number that opens its reviews, like the macro of the same name.
function link(label, count, query) {
  const button = element("button", "link", label);
  Object.assign(button.dataset, { query: JSON.stringify(query), count });
  return button;
}

function addGroups(select) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const options = document.createDocumentFragment();
  for (const [id, name] of [...data.groups.entries()].sort((a, b) => compare(a[1], b[1]))) options.append(new Option(name, id));
  select.append(options);
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".expand")) return;
  const open = target.closest(".folded").classList.toggle("open");
  target.dataset.label ??= target.textContent;
  target.textContent = open ? "Show fewer" : target.dataset.label;
  target.setAttribute("aria-expanded", open);
  if (!open) target.scrollIntoView({ block: "center" });
});

// Older browsers cannot be told by a style to print what is folded away.
let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint.push(...document.querySelectorAll("details:not([open])"));
  for (const details of openedToPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedToPrint) details.open = false;
  openedToPrint = [];
});
