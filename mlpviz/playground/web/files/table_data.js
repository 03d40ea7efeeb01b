// From the chosen columns of a table to a data set.

import { range } from "../model/numbers.js";
import { say } from "../words.js";
import { TableError, looksNumeric, readNumber } from "./table.js";

/**
 * @import {DataFields} from "../model/dataset.js"
 * @import {Table} from "./table.js"
 * @typedef {{features: number[], label: number, isRegression: boolean}} ColumnChoice
 * @typedef {{name: string, names: string[], classes: string[], columns: number[][], testRows: number[]}} Examples
 *   `names` and `columns` have the label last.
 */

const MARGIN = 0.06;
const USUAL_CLASSES = 12;
const LABEL_NAME = /^(label|class|target|species|outcome|survived)$/i;
const ID_NAME = /(^|[ _])id$/i;

/** @param {Table} table */
export const dataRows = ({ rows, hasHeader }) => rows.slice(Number(hasHeader));

/** @param {Table} table */
export function columnNames({ rows, hasHeader, width }) {
  const names = range(width).map(
    (i) => (hasHeader && rows[0].cells[i]) || say("column", { number: i + 1 }),
  );
  return names.map((name, i) =>
    names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${i + 1})`,
  );
}

/**
 * @param {Table} table
 * @param {number} column
 */
function describeColumn(table, column) {
  const cells = dataRows(table)
    .map((row) => row.cells[column] ?? "")
    .filter(Boolean);
  const distinct = new Set(cells).size;
  const isNumeric = 2 * cells.filter(looksNumeric).length > cells.length;
  const isCount =
    cells.length > 4 && cells.every((cell, i) => Number(cell) === Number(cells[0]) + i);
  const isFractional =
    distinct > 3 && 2 * distinct > cells.length && cells.some((cell) => /[.,]\d*[1-9]/.test(cell));
  const isContinuous = isNumeric && (distinct > USUAL_CLASSES || isFractional);
  return {
    column,
    isNumeric,
    isContinuous,
    isCount,
    isClass: !isContinuous && distinct > 0 && distinct <= USUAL_CLASSES,
  };
}

/**
 * @param {Table} table
 * @param {number} column
 */
export const isContinuous = (table, column) => describeColumn(table, column).isContinuous;

/**
 * The column that says of every row whether it is for training or for testing, or else -1.
 * @param {Table} table
 */
export const splitColumn = (table) =>
  columnNames(table).findIndex(
    (name, i) =>
      /^split$/i.test(name) &&
      dataRows(table).every(({ cells }) => /^(train|test)$/i.test(cells[i])),
  );

/**
 * A first choice for the preview: a column named as labels are, or else the last, and the first two
 * of measurements.
 * @param {Table} table
 * @returns {ColumnChoice}
 */
export function suggestColumns(table) {
  const names = columnNames(table);
  const columns = range(table.width).map((i) => describeColumn(table, i));
  const split = splitColumn(table);
  const usable = columns.filter(
    (each) => each.column !== split && (each.isClass || each.isContinuous),
  );
  const label =
    usable.find(({ column }) => LABEL_NAME.test(names[column])) ??
    usable.at(-1) ??
    columns[columns.length - 1];
  const rank = (/** @type {typeof label} */ each) =>
    !each.isNumeric
      ? 3
      : each.isCount || ID_NAME.test(names[each.column])
        ? 2
        : each.isContinuous
          ? 0
          : 1;
  const [first, second] = columns
    .filter((each) => each !== label)
    .sort((a, b) => rank(a) - rank(b));
  const features = second && rank(second) < 2 ? [first, second] : [first];
  return {
    features: features.map(({ column }) => column).sort((a, b) => a - b),
    label: label.column,
    isRegression: label.isContinuous,
  };
}

/**
 * The chosen columns as numbers, and a sentence for each line that cannot be read.
 * @param {Table} table
 * @param {ColumnChoice} choice
 * @param {string[]} gaps
 * @param {number} mostClasses
 */
export function readExamples(table, { features, label, isRegression }, gaps, mostClasses) {
  const chosen = [...features, label];
  const names = columnNames(table);
  const mark = table.decimalMark;
  if (new Set(chosen).size < chosen.length) throw new TableError(say("same_column"));
  if (!mark) throw new TableError(say("which_mark", { cell: table.doubtful }));
  /** @type {string[]} */
  const problems = [];
  /** @type {(string | number)[][]} */
  const rows = [];
  const split = splitColumn(table);
  /** @type {number[]} */
  const testRows = [];
  for (const { line, cells } of dataRows(table)) {
    const values = chosen.map((i) =>
      i === label && !isRegression ? (cells[i] ?? "") : readNumber(cells[i] ?? "", mark),
    );
    const bad = chosen.find((_, i) => Number.isNaN(values[i]) || gaps.includes(String(values[i])));
    const isHeader = table.hasHeader && `${cells}` === `${table.rows[0].cells}`;
    if (cells.slice(table.width).some(Boolean) || cells.length < table.width)
      problems.push(say("cell_count", { line, n: cells.length, width: table.width }));
    else if (cells.some((cell) => cell.startsWith('"') && cell.split('"').length === 2))
      problems.push(say("open_quote", { line }));
    else if (isHeader) problems.push(say("header_again", { line }));
    else if (bad === undefined) {
      if (/^test$/i.test(cells[split])) testRows.push(rows.length);
      rows.push(values);
    } else
      problems.push(
        say(gaps.includes(cells[bad]) ? "no_value" : "not_a_number", {
          line,
          name: names[bad],
          cell: cells[bad].slice(0, 40),
        }),
      );
  }
  const columns = chosen.map((_, i) => rows.map((row) => Number(row[i])));
  const { classes, codes } = numberClasses(
    isRegression ? [] : rows.map((row) => String(row.at(-1))),
    mark,
  );
  if (!isRegression && rows.length) {
    if (classes.length < 2 || classes.length > mostClasses)
      throw new TableError(
        say("class_count", { name: names[label], n: classes.length, most: mostClasses }),
      );
    columns[features.length] = codes;
  }
  return { names: chosen.map((i) => names[i]), classes, columns, testRows, problems };
}

/**
 * Labels that differ only in case, or as 1 and 1.0, are one class.
 * @param {string[]} labels
 * @param {string} mark
 */
function numberClasses(labels, mark) {
  const spelled = labels.map((label) =>
    Number.isNaN(readNumber(label, mark)) ? label : String(readNumber(label, mark)),
  );
  const firsts = new Map([...spelled].reverse().map((label) => [label.toLowerCase(), label]));
  const order = new Intl.Collator("en", { numeric: true });
  const classes = [...firsts.values()].sort((a, b) => Number(a) - Number(b) || order.compare(a, b));
  const codes = new Map(classes.map((name, code) => [name.toLowerCase(), code]));
  return { classes, codes: spelled.map((label) => Number(codes.get(label.toLowerCase()))) };
}

/** @param {number[]} values */
function padded(values) {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const margin =
    (high - low || Math.abs(high) || 1) *
    Math.max(MARGIN, 0.5 / Math.max(new Set(values).size - 1, 1));
  return [low - margin, high + margin];
}

/**
 * With one or two features, the plane is all of input space.
 * @param {Examples} examples
 * @returns {DataFields}
 */
export function tableFields({ name, names, classes, columns, testRows }) {
  const count = names.length - 1;
  const y = columns[count];
  const isNumbered = classes.every((label) => /^-?\d+$/.test(label));
  const axes = [0, 1].map((axis) => range(count).map((i) => Number(i === axis)));
  const up = count === 1 && classes.length ? [-0.6, classes.length - 0.4] : padded(columns[1]);
  const ends = [Math.min(...y), Math.max(...y)];
  return {
    name,
    features: names
      .slice(0, count)
      .map((label) => ({ name: label, label, categories: [], fill: 0 })),
    label: names[count],
    classes: classes.map((label) => ({
      value: label,
      name: label,
      label: isNumbered ? say("class", { name: label }) : label,
    })),
    targetRange: ends[0] < ends[1] ? ends : padded(y),
    plane: {
      origin: axes[0].map(() => 0),
      basis: axes,
      reader: axes,
      limits: [...padded(columns[0]), ...up],
      labels: names.slice(0, 2),
      categories: [[], []],
      description: "",
      isFaithful: true,
    },
    columns,
    testRows,
    hasCoding: false,
    imageShape: null,
    equalScale: false,
  };
}
