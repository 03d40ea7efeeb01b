// Read CSV, or cells pasted from a spreadsheet, into rows of text. What cannot be read is named.

import { range } from "../model/numbers.js";
import { say } from "../words.js";

/**
 * @typedef {{line: number, cells: string[]}} Row
 * @typedef {object} Table
 * @property {Row[]} rows The header, if any, then the data.
 * @property {number} titleLines How many lines above them were skipped.
 * @property {number} width
 * @property {boolean} hasHeader
 * @property {string} decimalMark Empty if the numbers can be read both ways.
 * @property {string} doubtful One such number.
 */

/** An error whose message is for the reader. */
export class TableError extends Error {}

// On a tie the earlier wins: a comma may be a decimal mark.
const SEPARATORS = ["\t", ";", "|", ",", " "];
const JUDGED_LETTERS = 50_000;

/**
 * UTF-8, UTF-16 with a byte order mark, or else, as a guess, Windows-1252.
 * @param {ArrayBuffer} buffer
 */
export function decodeText(buffer) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[
    String(new Uint8Array(buffer.slice(0, 2)))
  ];
  try {
    return {
      text: new TextDecoder(encoding ?? "utf-8", { fatal: true }).decode(buffer),
      isGuess: false,
    };
  } catch {
    return { text: new TextDecoder("windows-1252").decode(buffer), isGuess: true };
  }
}

/**
 * The rows that hold anything. Spaces separate in runs.
 * @param {string} text
 * @param {string} separator
 */
function splitRows(text, separator) {
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)" *?|([^${separator}\n]*))([${separator}\n])`, "y");
  /** @type {Row[]} */
  const rows = [{ line: 1, cells: [] }];
  let line = 1;
  for (let match; (match = cell.exec(text));) {
    const [whole, quoted, plain, end] = match;
    const content = (quoted?.replaceAll('""', '"') ?? plain).trim();
    // An apostrophe before a sign only keeps a spreadsheet from running the text as a formula.
    rows[rows.length - 1].cells.push(content.replace(/^'(?=[=+@-])/, ""));
    line += whole.split("\n").length - 1;
    if (end === "\n") rows.push({ line, cells: [] });
  }
  return rows.filter(({ cells }) => cells.some(Boolean));
}

/**
 * The commonest number of cells, if above 1, and the share of rows with it.
 * @param {Row[]} rows
 */
function usualWidth(rows) {
  const uses = new Map([[1, 0]]);
  for (const { cells } of rows)
    if (cells.length > 1) uses.set(cells.length, (uses.get(cells.length) ?? 0) + 1);
  const [width, count] = [...uses].reduce((best, entry) => (entry[1] > best[1] ? entry : best));
  return { width, share: count / rows.length || 0 };
}

/**
 * NaN unless it is a number with this decimal mark. Thousands must come in threes.
 * @param {string} cell
 * @param {string} mark
 */
export function readNumber(cell, mark) {
  const text = cell.replace(/[\u2212\u2013]/g, "-");
  const swapped =
    mark === "," ? text.replace(/[.,]/g, (found) => (found === "," ? "." : ",")) : text;
  const isNumber =
    /^[+-]?((\d+|[1-9]\d{0,2}([,'\u2019\s]\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(swapped);
  const value = isNumber ? Number(swapped.replace(/[,'\u2019\s]/g, "")) : NaN;
  return Math.abs(value) < 1e50 ? value : NaN;
}

/** @param {string} cell */
export const looksNumeric = (cell) =>
  !Number.isNaN(readNumber(cell, ".")) || !Number.isNaN(readNumber(cell, ","));

/**
 * By the cells that only one mark can read. Where there are none, 1,234 is asked about.
 * @param {Row[]} rows
 * @param {string} separator
 */
function findDecimalMark(rows, separator) {
  let lead = 0;
  let doubtful = "";
  for (const cell of rows.flatMap(({ cells }) => cells)) {
    const point = readNumber(cell, ".");
    const comma = readNumber(cell, ",");
    lead += Number(Number.isNaN(comma)) - Number(Number.isNaN(point));
    // A point is doubted only in the files of countries that write a decimal comma.
    if (Math.abs(point - comma) > 0 && (separator === ";" || cell.includes(","))) doubtful ||= cell;
  }
  return { decimalMark: lead < 0 ? "," : lead > 0 || !doubtful ? "." : "", doubtful };
}

/** @param {string} given @returns {Table} */
export function readTable(given) {
  if (given.includes("\0")) throw new TableError(say("not_text"));
  // Excel's "sep=;" and comments are blanked, not removed, so that lines keep their numbers.
  const text = `${given
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^(sep=.|# .*)$/gim, "")
    .replace(/ +$/gm, "")}\n`;
  const shares = SEPARATORS.map(
    (separator) => usualWidth(splitRows(text.slice(0, JUDGED_LETTERS), separator)).share,
  );
  const separator = SEPARATORS[shares.findIndex((share) => share >= 0.7 * Math.max(...shares))];
  const all = splitRows(text, separator);
  const { width } = usualWidth(all);
  if (width < 2 || all.length < 2) throw new TableError(say("not_a_table"));

  // The data starts with the first row that has numbers where most rows do. The header is the
  // fullest above it.
  const numeric = range(width).filter(
    (i) => 2 * all.filter(({ cells }) => looksNumeric(cells[i] ?? "")).length >= all.length,
  );
  if (!numeric.length) throw new TableError(say("no_numbers"));
  const start = all.findIndex(
    ({ cells }) => 2 * numeric.filter((i) => looksNumeric(cells[i] ?? "")).length >= numeric.length,
  );
  const filled = all
    .slice(0, Math.max(start, 0))
    .map(({ cells }) => cells.slice(0, width).filter(Boolean).length);
  const most = Math.max(0, ...filled);
  const hasHeader = most > 1;
  const titleLines = hasHeader ? filled.indexOf(most) : filled.length;
  const rows = all.slice(titleLines);
  // R leaves out the heading of its row names.
  if (hasHeader && rows[0].cells.length === width - 1 && rows.at(-1)?.cells[width - 1])
    rows[0].cells.unshift("");
  return {
    rows,
    titleLines,
    width,
    hasHeader,
    ...findDecimalMark(rows.slice(Number(hasHeader)), separator),
  };
}
