// One review as the reader shows it. Offsets count code points.

const EXCERPT = 500;

// The class of each character: a mention's clause is tinted, and the words that put it there marked.
function highlights(characters, mentions, patterns) {
  const classes = new Array(characters.length).fill("");
  const tone = ({ topic, polarity }) => (data.topics[topic].kind === "request" ? "request" : SIDES[polarity]);
  for (const mention of mentions) classes.fill(`clause ${tone(mention)}`, mention.start, mention.end);
  for (const mention of mentions) {
    for (let at = 0; at < mention.marks.length; at += 2) classes.fill(`word ${tone(mention)}`, mention.marks[at], mention.marks[at + 1]);
  }
  for (const [start, end] of foundSpans(characters, patterns)) classes.fill("found", start, end);
  return classes;
}

function runs(characters, classes, start, end) {
  const nodes = [];
  for (let at = start, stop; at < end; at = stop) {
    for (stop = at + 1; stop < end && classes[stop] === classes[at]; ) stop++;
    const words = characters.slice(at, stop).join("").replaceAll(FILLER, "");
    nodes.push(classes[at] ? element(classes[at].startsWith("clause") ? "span" : "mark", classes[at], words) : words);
  }
  return nodes;
}

function quotation(review, mention) {
  const characters = Array.from(review.text);
  const classes = highlights(characters, [mention], []);
  return Object.assign(element("q", "", ...runs(characters, classes, mention.quoteStart, mention.quoteEnd)), { lang: review.language });
}

function facts(review) {
  const rating = review.score !== null ? `${review.score} of 10` : review.stars !== null ? `★ ${+review.stars.toFixed(1)} of 5` : SIDES[review.polarity];
  const written = review.dateCell ? `“${review.dateCell.replaceAll(FILLER, "")}”` : review.date;
  return [
    rating,
    review.contradicts && `reads ${SIDES[review.sentiment]}`,
    data.groups[review.group],
    review.dateProblem && review.counted ? [`date: ${review.dateProblem}`, written].filter(Boolean).join(", ") : review.date,
    review.setAside && `set aside: ${review.setAside}`,
    `row ${review.row}`,
  ].filter(Boolean).join(" · ");
}

function topicTags(review) {
  const topics = [...new Set(review.mentions.map((mention) => mention.topic))].map((id) => data.topics[id]);
  const tags = topics.filter(({ kind, parent }) => kind !== "aspect" && parent < 0);
  return element("div", "tags", ...tags.map(({ kind, name }) => element("span", "", element("i", `dot ${kind}`), name)));
}

function card(review, mentions, patterns) {
  const characters = Array.from(review.text);
  const classes = highlights(characters, mentions, patterns);
  const passage = (start, end, ...before) => {
    const words = runs(characters, classes, start, end);
    return Object.assign(element("p", "", ...before, ...words), { lang: review.language });
  };
  const item = Object.assign(element("li", "", element("small", "", facts(review))), { tabIndex: -1 });
  if (review.answers.length) {
    item.append(...review.answers.map(({ question, start, end }) => passage(start, end, element("b", "asked", data.questions[question]))));
  } else if (!review.text.trim()) {
    item.append(element("p", "quiet", "No text"));
  } else if (characters.length <= 1.3 * EXCERPT) {
    item.append(passage(0, characters.length));
  } else {
    const best = [...mentions].sort((a, b) => b.score - a.score)[0];
    const focus = classes.includes("found") ? classes.indexOf("found") : (best?.start ?? 0);
    const start = focus < EXCERPT / 2 ? 0 : Math.min(characters.indexOf(" ", focus - EXCERPT / 2) + 1 || focus, focus);
    const end = Math.min(start + EXCERPT, characters.length);
    const excerpt = passage(start, end, start ? "… " : "");
    const expand = element("button", "link", "Read all");
    excerpt.append(end < characters.length ? " … " : " ", expand);
    expand.addEventListener("click", () => {
      excerpt.replaceWith(passage(0, characters.length));
      item.focus();
    });
    item.append(excerpt);
  }
  item.append(topicTags(review));
  return item;
}
