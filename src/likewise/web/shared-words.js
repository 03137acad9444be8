// Which words two texts share, in any order.

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
// Long runs are paired first, so that a word that occurs often is paired with the one in the same phrase.
const RUN_LENGTHS = [8, 3, 2, 1];

// For each of the two texts, the [start, end] of its runs of shared words, in UTF-16 units. A word is paired only once.
export function sharedWords(text, otherText) {
  const [words, otherWords] = [wordsOf(text), wordsOf(otherText)];
  for (const length of RUN_LENGTHS) pairRuns(words, otherWords, length);
  return [pairedRanges(words, text.length), pairedRanges(otherWords, otherText.length)];
}

function wordsOf(text) {
  const words = [];
  for (const { segment, index, isWordLike } of SEGMENTER.segment(text)) {
    const key = segment.normalize("NFKC").toLowerCase().replaceAll("’", "'");
    if (isWordLike) words.push({ key, start: index, end: index + segment.length, paired: false });
  }
  return words;
}

function pairRuns(words, otherWords, length) {
  const isFree = (run) => run.every((word) => !word.paired);
  const keyOf = (run) => run.map((word) => word.key).join(" ");
  const starts = new Map(); // where each run starts in the other text, the first place last
  for (let start = otherWords.length - length; start >= 0; start--) {
    const run = otherWords.slice(start, start + length);
    if (!isFree(run)) continue;
    const key = keyOf(run);
    if (!starts.has(key)) starts.set(key, []);
    starts.get(key).push(start);
  }
  for (let start = 0; start + length <= words.length; start++) {
    const run = words.slice(start, start + length);
    const places = starts.get(keyOf(run)) ?? [];
    while (places.length && isFree(run)) {
      const place = places.pop();
      const otherRun = otherWords.slice(place, place + length);
      if (isFree(otherRun)) for (const word of [...run, ...otherRun]) word.paired = true;
    }
  }
}

// Spaces and punctuation belong to a run unless they are next to a changed word.
function pairedRanges(words, textLength) {
  const ranges = [];
  words.forEach((word, index) => {
    if (!word.paired) return;
    if (!words[index - 1]?.paired) ranges.push([index === 0 ? 0 : word.start]);
    ranges.at(-1)[1] = index === words.length - 1 ? textLength : word.end;
  });
  return ranges;
}
