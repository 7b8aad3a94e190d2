// A command as words, as a shell's line, and as the fragment of a link. Nothing is expanded.

/** @param {string} word */
function quoteWord(word) {
  return /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {string[]} words */
const joinWords = (words) => words.map(quoteWord).join(" ");

/** Null if a quote is left open. @param {string} line */
function splitWords(line) {
  const pieces = /\\\r?\n|(\s+)|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^]?)|([^\s'"\\]+)|(['"])/g;
  const words = [];
  let word = null;
  for (const [, blank, single, double, escaped, bare, unclosed] of `${line} `.matchAll(pieces)) {
    if (unclosed) return null;
    const piece = single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? bare;
    if (piece !== undefined) word = (word ?? "") + piece;
    if (blank && word !== null) words.push(word);
    if (blank) word = null;
  }
  return word === null ? words : [...words, word];
}

/** Less any prompt and program's name before it. @param {string} line */
const commandWords = (line) => splitWords(line.replace(/^\s*(\$\s+)?(\S*\/)?cachesim(\s|$)/, ""));

/** Mail and chat programs end a link at a quote or a bracket. @param {string[]} words */
function fragmentOf(words) {
  const hex = (/** @type {number} */ byte) => `%${byte.toString(16).padStart(2, "0")}`;
  const escaped = joinWords(words).replace(/[^\w+,./:=@-]+/g, (text) =>
    Array.from(new TextEncoder().encode(text), hex).join("").toUpperCase(),
  );
  return `#${escaped}`;
}

/** In a link that was typed, "80%" stands for itself. @param {string} fragment */
function lineOf(fragment) {
  return fragment.slice(1).replace(/(%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16));
    return new TextDecoder().decode(bytes);
  });
}
