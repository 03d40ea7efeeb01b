// Take a table by drop, paste or file, and let the reader choose its columns on a preview.

import { TableError, decodeText, readTable } from "../files/table.js";
import {
  columnNames,
  dataRows,
  isContinuous,
  readExamples,
  splitColumn,
  suggestColumns,
  tableFields,
} from "../files/table_data.js";
import { range, seeded } from "../model/numbers.js";
import { say } from "../words.js";
import { element, part, partOf, setOptions, setShown, setText } from "./dom.js";

/**
 * @import {Table} from "../files/table.js"
 * @import {Session} from "../model/session.js"
 */

const MOST_BYTES = 10_000_000;
const PREVIEW_ROWS = 5;
const NAMED_PROBLEMS = 50;

/**
 * The same share of every class, at random.
 * @param {number[]} groups Each row's class.
 * @param {number} share
 */
function heldOut(groups, share) {
  const random = seeded(1);
  const draws = groups.map(random);
  return [...new Set(groups)].flatMap((group) => {
    const rows = range(groups.length)
      .filter((row) => groups[row] === group)
      .sort((a, b) => draws[a] - draws[b]);
    return rows.slice(0, Math.min(Math.round(share * rows.length), rows.length - 1));
  });
}

/**
 * Paste is heard on `listener`: the whole document, if the playground is alone in it.
 * @param {HTMLElement} root
 * @param {Session} session
 * @param {EventTarget} listener
 */
export function mountImporter(root, session, listener) {
  const dialog = partOf(root, "dialog", "importer");
  const file = partOf(root, "input", "file");
  const pasted = partOf(root, "textarea", "pasted");
  const header = partOf(root, "input", "header");
  const use = partOf(root, "button", "use-table");
  const [across, up, label, task, mark, holdout] = [
    "across",
    "up",
    "label",
    "task",
    "mark",
    "holdout",
  ].map((name) => partOf(root, "select", name));
  const [choices, preview, problems] = ["column-choices", "preview", "problems"].map((name) =>
    part(root, name),
  );
  /** @type {Table | undefined} */
  let table;
  let name = "";
  let isEncodingGuessed = false;

  /**
   * Show a table's error in place of what `work` would have shown.
   * @param {() => void} work
   */
  function attempt(work) {
    use.disabled = true;
    setText(use, say("use_table"));
    problems.replaceChildren();
    try {
      work();
    } catch (error) {
      if (!(error instanceof TableError)) throw error;
      problems.append(element("li", {}, error.message));
    }
  }

  /**
   * @param {string} source
   * @param {number} bytes
   * @param {{text: string, isGuess: boolean}} content
   */
  function open(source, bytes, { text, isGuess }) {
    [table, name, isEncodingGuessed] = [undefined, source, isGuess];
    if (!dialog.open) dialog.showModal();
    attempt(() => {
      if (bytes > MOST_BYTES) throw new TableError(say("large_file", { n: MOST_BYTES / 1e6 }));
      if (!text.trim()) throw new TableError(say("not_a_table"));
      table = readTable(text);
      const { features, label: target, isRegression } = suggestColumns(table);
      header.checked = table.hasHeader;
      mark.value = table.decimalMark;
      task.value = isRegression ? "regression" : "classes";
      const [marked] = holdout.options;
      marked.hidden = marked.disabled = splitColumn(table) < 0;
      if (!marked.hidden || marked.selected) holdout.value = marked.hidden ? "0" : "marked";
      showPreview(table, [features[0], features[1] ?? -1, target]);
    });
    setShown(choices, Boolean(table));
  }

  /**
   * @param {Table} shown
   * @param {number[]} chosen Across, up (or -1) and the label.
   */
  function showPreview(shown, chosen) {
    const names = columnNames(shown);
    const options = names.map((text, i) => [i, text]);
    const isRegression = task.value === "regression";
    [across, up, label].forEach((select, i) =>
      setOptions(select, select === up ? [...options, [-1, say("none")]] : options, chosen[i]),
    );
    const row = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
      element(
        "tr",
        {},
        ...names.map((_, i) =>
          element(tag, chosen.includes(i) ? { class: "chosen" } : {}, cells[i] ?? ""),
        ),
      );
    preview.replaceChildren(
      row("th", names),
      ...dataRows(shown)
        .slice(0, PREVIEW_ROWS)
        .map(({ cells }) => row("td", cells)),
    );

    const { config } = session;
    const choice = {
      features: chosen.slice(0, 2).filter((i) => i >= 0),
      label: chosen[2],
      isRegression,
    };
    const { problems: found, ...examples } = readExamples(
      shown,
      choice,
      config.gaps,
      config.themes.light.swatches.length,
    );
    const targets = examples.columns[choice.features.length];
    const n = targets.length;
    const excess = session.excess(
      [choice.features.length, ...session.network.hidden, Math.max(examples.classes.length, 1)],
      n,
      choice.features.length,
    );
    if (excess) throw new TableError(say(excess.key, excess.values));
    const lines = found.slice(0, NAMED_PROBLEMS);
    if (shown.titleLines) lines.unshift(say("skipped", { n: shown.titleLines }));
    if (isEncodingGuessed) lines.unshift(say("not_utf8"));
    if (found.length > NAMED_PROBLEMS)
      lines.push(say("more_problems", { n: found.length - NAMED_PROBLEMS }));
    problems.append(...lines.map((line) => element("li", {}, line)));
    setText(use, say(found.length ? "use_some" : "use_all", { n, left: found.length }));
    use.disabled = !n;
    use.onclick = () => {
      const testRows =
        holdout.value === "marked"
          ? examples.testRows
          : heldOut(isRegression ? targets.map(() => 0) : targets, Number(holdout.value));
      session.useTable(tableFields({ ...examples, name, testRows }));
      dialog.close();
      part(root, "plot").scrollIntoView({ block: "nearest" });
    };
  }

  choices.onchange = ({ target }) =>
    attempt(() => {
      if (!table) return;
      Object.assign(table, { hasHeader: header.checked, decimalMark: mark.value });
      if (target === label)
        task.value = isContinuous(table, Number(label.value)) ? "regression" : "classes";
      showPreview(
        table,
        [across, up, label].map(({ value }) => Number(value)),
      );
    });

  /** @param {File | undefined} given */
  async function openFile(given) {
    if (!given) return;
    const buffer = await given
      .slice(0, MOST_BYTES)
      .arrayBuffer()
      .catch(() => new ArrayBuffer(0)); // A folder has no bytes.
    pasted.value = file.value = "";
    open(given.name.replace(/\.[^.]*$/, ""), given.size, decodeText(buffer));
  }

  /** @param {string} text */
  const openText = (text) => open(say("pasted"), text.length, { text, isGuess: false });

  part(root, "open-importer").onclick = () => dialog.showModal();
  file.onchange = () => openFile(file.files?.[0]);
  pasted.oninput = () => openText(pasted.value);
  listener.addEventListener("dragover", (event) => event.preventDefault());
  listener.addEventListener("drop", (event) => {
    const dropped = /** @type {DragEvent} */ (event).dataTransfer?.files[0];
    if (dropped) event.preventDefault();
    openFile(dropped);
  });
  listener.addEventListener("paste", (event) => {
    const text = /** @type {ClipboardEvent} */ (event).clipboardData?.getData("text/plain") ?? "";
    if (
      !/[\r\n]/.test(text.trim()) ||
      /** @type {Element} */ (event.composedPath()[0]).matches?.("textarea, input[type=number]")
    )
      return;
    event.preventDefault();
    event.stopPropagation();
    openText((pasted.value = text));
  });
}
