// Without case, accents, or the punctuation that people type in different ways.
export function folded(text) {
  const plain = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Pd}'‘’ʼʻ`._ ]/gu, "");
  return bare.replace(/[^\0-z]/g, (letter) => plain[letter] ?? letter);
}
