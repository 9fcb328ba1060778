// Draws a chess position from its FEN. `draw` comes from svg.js, which the same script imports.
const FOOT = "M11 39v-2.5q0-2.5 3-2.5h17q3 0 3 2.5v2.5z";
// Each piece stands in a square of 45 units: its outline, and then any lines on it.
const PIECES = {
  p: ["M22.5 10a5 5 0 0 0-3.2 8.8q-3 1.2-3 3.7h3.2q-.5 7.5-4.5 11.5h15q-4-4-4.5-11.5h3.2q0-2.5-3-3.7a5 5 0 0 0-3.2-8.8z", ""],
  r: ["M12.5 9h4.5v3h3.2v-3h4.6v3h3.2v-3h4.5v6.5l-3.5 3v11.5l2.5 4h-18l2.5-4v-11.5l-3.5-3z", "M16 18.5h13M16 30h13"],
  n: ["M15 34q0-5 4.5-8.5q2.5-2 3-5.5q-3 2.5-6.5 3l-2.5 3q-2 .8-4-1.2q-1.3-1.8 0-3.8l5.5-8.5l1-5l3 3l2.5-3.5l1 3.8q11.5 2 10 23.2z", "M17 15.5l.6-.8"],
  b: ["M22.5 5.5a2.3 2.3 0 0 0-1 4.3q-7 5.2-7 11.2q0 3.5 3.5 6l-1.5 2.5l1.5 1l-2 3.5h13l-2-3.5l1.5-1l-1.5-2.5q3.5-2.5 3.5-6q0-6-7-11.2a2.3 2.3 0 0 0-1-4.3z", "M25.5 15l-3.5 6M18 27h9"],
  q: ["M14.5 34l-1-5.5l-6-15l7.5 8.5l.3-13l4.7 11.5l2.5-14l2.5 14l4.7-11.5l.3 13l7.5-8.5l-6 15l-1 5.5z", "M14 28.5q8.5-2.5 17 0"],
  k: ["M21 4.5h3v3h3v3h-3v6.5q4-3.5 8.5-1.8q4.5 2.3 3 7.3q-1 3-4.5 6.5l-.5 5h-16l-.5-5q-3.5-3.5-4.5-6.5q-1.5-5 3-7.3q4.5-1.7 8.5 1.8v-6.5h-3v-3h3z", "M22.5 18v9.5M14.5 29q8-2.5 16 0"],
};

// The 64 squares from a8 to h1, with "." for an empty one.
const squaresOf = (fen) => [...fen.split(" ")[0].replaceAll("/", "").replace(/\d/g, (gap) => ".".repeat(gap))];

// The squares that differ from the position `before` are marked.
export function drawChess(parent, fen, before, fromBlack) {
  const board = draw(parent, "svg", { class: "chess", viewBox: "0 0 360 360", role: "img", "aria-label": `Chess position: ${fen}` });
  const earlier = squaresOf(before ?? fen);
  squaresOf(fen).slice(0, 64).forEach((piece, square) => {
    const place = fromBlack ? 63 - square : square;
    const [x, y] = [place % 8, Math.floor(place / 8)];
    const cell = draw(board, "g", { class: (x + y) % 2 ? "dark" : "light", transform: `translate(${45 * x} ${45 * y})` });
    draw(cell, "rect", { width: 45, height: 45, class: piece === earlier[square] ? "" : "moved" });
    if (x === 0) draw(cell, "text", { x: 2, y: 9 }).textContent = 8 - Math.floor(square / 8);
    if (y === 7) draw(cell, "text", { x: 38, y: 43 }).textContent = "abcdefgh"[square % 8];
    const shape = PIECES[piece.toLowerCase()];
    if (!shape) return;
    const figure = draw(cell, "g", { class: piece < "a" ? "white" : "black", "data-piece": piece, "data-square": square });
    draw(figure, "path", { d: shape[0] + FOOT });
    draw(figure, "path", { d: shape[1], class: "lines" });
  });
}
