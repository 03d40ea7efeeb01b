// Bundle the scripts and styles of the playground and the player.
//
//   npm run build                          writes them
//   node scripts/build_web.mjs --check     fails if any differs from what its sources give
//
// The results are committed, so that mlpviz can be installed without npm.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

const SOURCES = {
  "mlpviz/playground/built/playground.js": "mlpviz/playground/web/main.js",
  "mlpviz/playground/built/playground.css": "mlpviz/playground/web/playground.css",
  "mlpviz/export/built/player.js": "mlpviz/export/web/player.js",
  "mlpviz/export/built/player.css": "mlpviz/export/web/player.css",
};

// Python puts each result into HTML unchanged, and users paste that HTML into their own pages.
const FORBIDDEN = [
  [/[^ -~\n]/, "a character that is not plain ASCII (in a regular expression, write \\uXXXX)"],
  [/\n\s/, "a blank line or an indent, at which Markdown would end the HTML"],
  [/\{[{%#]/, "braces that a site generator would take for a template"],
  [/<!--|<\/?(script|style)/i, "text that would change where its element ends"],
];

function bundled(source) {
  const { outputFiles } = buildSync({
    absWorkingDir: ROOT,
    entryPoints: [source],
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    // A template literal may hold line breaks, and a class with private names may start with "{#".
    supported: {
      "template-literal": false,
      "class-private-field": false,
      "class-private-method": false,
    },
    write: false,
  });
  // esbuild leaves a tab in a string unescaped, and some Markdown tools turn tabs into spaces.
  return outputFiles[0].text.replaceAll("\t", source.endsWith(".js") ? "\\t" : "\\9 ");
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

for (const [target, source] of Object.entries(SOURCES)) {
  const text = bundled(source);
  for (const [pattern, description] of FORBIDDEN) {
    const at = text.search(pattern);
    if (at >= 0) {
      const excerpt = text.slice(Math.max(at - 40, 0), at + 40);
      fail(`${target} would hold ${description}. Change its source near:\n${excerpt}`);
    }
  }
  const path = join(ROOT, target);
  if (!process.argv.includes("--check")) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    fail(`${target} is out of date. Run "npm run build", and commit the result.`);
  }
}
