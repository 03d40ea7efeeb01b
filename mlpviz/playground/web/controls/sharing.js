// Save the weights, the points or the run, and make and follow links.

import { followLink, linkText } from "../files/link.js";
import { runFile, runsIn } from "../files/run_file.js";
import { fileStem, pointsFile, weightsFile } from "../files/text_files.js";
import { say } from "../words.js";
import { button, element, part, partOf, setShown, setText } from "./dom.js";

/** @import {Session} from "../model/session.js" */

const LONGEST_LINK = 1_000_000; // Firefox opens none longer.

/**
 * @param {string} name
 * @param {Blob | string} content
 */
function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Text to copy, which is selected at a touch.
 * @param {string} text
 * @param {string} label
 */
function copyable(text, label) {
  const field = element("textarea", { readonly: "", rows: "2", "aria-label": label }, text);
  field.onfocus = () => field.select();
  return field;
}

/**
 * `key` names this playground in a link, among others on its page.
 * @param {HTMLElement} root
 * @param {Session} session
 * @param {string} key
 * @param {boolean} isOnlyOne
 */
export function mountSharing(root, session, key, isOnlyOne) {
  const dialog = partOf(root, "dialog", "shared");
  const content = part(root, "shared-content");
  /**
   * @param {string} title
   * @param {(Node | string)[]} parts
   */
  function show(title, parts) {
    setText(part(root, "shared-title"), title);
    dialog.setAttribute("aria-label", title);
    content.replaceChildren(
      ...parts
        .filter(Boolean)
        .map((each) => (typeof each === "string" ? element("p", {}, each) : each)),
    );
    dialog.showModal();
  }

  part(root, "save-weights").onclick = () =>
    download(`${fileStem(session.data)}-weights.json`, weightsFile(session.network, session.data));
  part(root, "save-points").onclick = () =>
    download(`${fileStem(session.data)}-points.csv`, pointsFile(session.data));
  part(root, "film").onclick = () => {
    const { data, history, config, unit } = session;
    const runs = runsIn(history.moments);
    session.setTraining(false);
    if (!data.training.length) return show(say("film"), [say("no_points")]);
    const parts = runs.flatMap((moments, i) => {
      const stem = `${fileStem(data)}-run${runs.length > 1 ? `-${i + 1}` : ""}`;
      const flags = session.hasOwnData ? config.filmFlags : "";
      const span = {
        unit,
        first: moments[0].time,
        last: moments[moments.length - 1].time,
        sizes: moments[0].network.sizes.join("-"),
      };
      return [
        say("film_span", span),
        button(
          say("save", { name: `${stem}.npz` }),
          () => download(`${stem}.npz`, runFile(session, moments)),
          { class: "primary" },
        ),
        copyable(`mlpviz render ${stem}.npz ${flags}-o ${stem}.mp4`, say("command")),
      ];
    });
    const isCut = runs[0][0].time > history.moments[0].time || runs.length > 1;
    show(say("film"), [
      say("film_steps"),
      isCut ? say("film_parts") : "",
      ...parts,
      data.points === data.original ? "" : say("film_points"),
    ]);
  };

  const copy = part(root, "copy-link");
  // A frame in a notebook may have no address.
  setShown(copy, /^(https?|file):/.test(location.protocol));
  copy.onclick = async () => {
    const link = `${location.href.split("#")[0]}#${key}=${linkText(session)}`;
    const { data, datasets, config } = session;
    if (link.length > LONGEST_LINK) return show(say("link"), [say("link_too_long")]);
    const status = element("p", { role: "status" });
    const holds =
      datasets.indexOf(data) < config.datasets.length ? "link_holds" : "link_holds_table";
    show(say("link"), [
      status,
      copyable(link, say("link")),
      say(holds),
      location.protocol === "file:" ? say("link_is_local") : "",
    ]);
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    setText(status, say(isCopied ? "copied" : "copy_by_hand"));
  };

  function follow() {
    const [name, text] = location.hash.slice(1).split("=");
    if (name !== key) {
      if (isOnlyOne && /^playground-\w+-\d+$/.test(name))
        session.show({ notice: { key: "other_link" } });
      return;
    }
    try {
      followLink(session, text);
      if (!isOnlyOne) root.scrollIntoView();
    } catch {
      session.show({ notice: { key: "bad_link" } });
    }
  }
  addEventListener("hashchange", follow);
  follow();
}
