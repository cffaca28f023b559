// Search: whole words and "quoted phrases", whatever their case, accents and kind of apostrophe.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`; // written without spaces
const LETTER = String.raw`(?![${UNSPACED}])[\p{L}\p{N}]`;
const IS_LETTER = new RegExp(`^${LETTER}`, "u");

const fold = (text) =>
  text.normalize("NFD").replace(/[\p{M}\ufeff]/gu, "").replace(/[’‘ʼ`´]/g, "'").toLowerCase().replaceAll("ς", "σ");

// One pattern for each word or phrase. A * at its end stands for any ending.
function searchPatterns(query) {
  const terms = fold(query).replace(/[“”„«»]/g, '"').matchAll(/"([^"]*)"?|([^\s"]+)/g);
  return [...terms].flatMap(([, phrase, word]) => {
    const written = (phrase ?? word).trim();
    const stem = written.replace(/\*+$/, "");
    if (!stem) return [];
    const body = stem.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, String.raw`\s+`);
    const before = IS_LETTER.test(stem) ? `(?<!${LETTER})` : "";
    const after = stem !== written ? `(?:${LETTER})*` : IS_LETTER.test([...stem].at(-1)) ? `(?!${LETTER})` : "";
    return [new RegExp(before + body + after, "gu")];
  });
}

function hasWords(review, patterns) {
  return patterns.every((pattern) => (review.folded ??= fold(review.text)).search(pattern) >= 0);
}

// The [start, end] of each match, counted in the characters of the text as written.
function* foundSpans(characters, patterns) {
  if (!patterns.length) return;
  const folded = characters.map(fold);
  const owners = folded.flatMap((piece, at) => new Array(piece.length).fill(at));
  for (const pattern of patterns) {
    for (const { index, 0: found } of folded.join("").matchAll(pattern)) yield [owners[index], owners[index + found.length - 1] + 1];
  }
}
