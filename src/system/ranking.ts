const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}";
const WORDS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, "gu");

const stem = (word: string): string => (word.length > 3 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, "") : word);

/** Lower-case word stems; scripts that are written without spaces give characters and their pairs. */
export function searchTerms(text: string): string[] {
  const terms: string[] = [];
  for (const [word, unspaced] of text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").matchAll(WORDS)) {
    if (!unspaced) {
      terms.push(stem(word.toLowerCase()));
      continue;
    }
    const characters = [...unspaced];
    for (const [i, character] of characters.entries()) {
      terms.push(character);
      if (i > 0) terms.push(characters[i - 1] + character);
    }
  }
  return terms;
}

/** The items that share a term with the query, best first, by BM25. */
export function rank<T>(query: string, items: readonly T[], textOf: (item: T) => string): T[] {
  const [saturation, lengthWeight] = [1.2, 0.75];
  const wanted = new Set(searchTerms(query));
  const itemsWith = new Map<string, number>();
  const documents = items.map((item) => {
    const terms = searchTerms(textOf(item));
    const hits = new Map<string, number>();
    for (const term of terms) if (wanted.has(term)) hits.set(term, (hits.get(term) ?? 0) + 1);
    for (const term of hits.keys()) itemsWith.set(term, (itemsWith.get(term) ?? 0) + 1);
    return { item, hits, length: terms.length, score: 0 };
  });
  const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  for (const document of documents) {
    const damping = saturation * (1 - lengthWeight + (lengthWeight * document.length) / meanLength);
    for (const [term, times] of document.hits) {
      const spread = itemsWith.get(term) ?? 0;
      const rarity = Math.log(1 + (items.length - spread + 0.5) / (spread + 0.5));
      document.score += (rarity * times * (saturation + 1)) / (times + damping);
    }
  }
  return documents
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
