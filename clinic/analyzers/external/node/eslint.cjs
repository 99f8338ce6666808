// Keeps a project's ESLint loaded: node eslint.cjs PACKAGE_FOLDER PROJECT_ROOT flat|legacy
//
// Plugins keep what they read of other files, and ESLint cannot tell them of an edit. So every read of a project file
// is noted with its reader. An edit is passed on where the way is known, and otherwise clinic starts this afresh.
"use strict";
const { ChildProcess } = require("child_process");
const fs = require("fs");
const Module = require("module");
const path = require("path");
const v8 = require("v8");
const serve = require("./serve.cjs");

const [folder, root, style] = process.argv.slice(2);
const held = new Map(); // The texts that stand in for files on disk.
const results = new Map();
const readBy = { types: new Set(), imports: new Set(), others: new Set() };
let delegates = false; // A plugin started a process, which reads the disk unseen.
let generation = 0;
let eslint;

const read = fs.readFileSync;
const textOf = (file) => held.get(file) ?? read(file, "utf8");

function projectFile(name) {
  try {
    const file = fs.realpathSync.native(name);
    const parts = path.relative(root, file).split(path.sep);
    return parts[0] === ".." || parts.includes("node_modules") ? undefined : file;
  } catch {
    return undefined;
  }
}

function reader() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = Infinity;
  const stack = String(new Error().stack);
  Error.stackTraceLimit = limit;
  if (stack.includes("node:internal/modules")) return readBy.others; // Loaded as code, such as a resolver's settings.
  if (stack.includes("typescript-estree")) return readBy.types;
  const known = /eslint-plugin-import(-x)?[\\/]/.test(stack) && !stack.includes("no-unused-modules");
  return known ? readBy.imports : readBy.others;
}

function intercept(owner, method, deliver) {
  const original = owner[method];
  owner[method] = function (name, ...rest) {
    const file = projectFile(name);
    if (file) reader().add(file);
    if (!held.has(file)) return original.call(this, name, ...rest);
    const encoding = typeof rest[0] === "string" ? rest[0] : rest[0]?.encoding;
    const data = Buffer.from(held.get(file));
    return deliver(encoding ? data.toString(encoding) : data, rest[rest.length - 1]);
  };
}

function watchPlugins() {
  intercept(fs, "readFileSync", (data) => data);
  intercept(fs, "readFile", (data, callback) => process.nextTick(callback, null, data));
  intercept(fs.promises, "readFile", async (data) => data);
  Module.syncBuiltinESMExports();
  const spawn = ChildProcess.prototype.spawn;
  ChildProcess.prototype.spawn = function (options) {
    delegates = true;
    return spawn.call(this, options);
  };
}

async function load() {
  const api = require(folder);
  const useFlatConfig = style === "flat";
  const early = () => (useFlatConfig ? require(path.join(folder, "lib/unsupported-api")).FlatESLint : api.ESLint);
  const ESLint = api.loadESLint ? await api.loadESLint({ useFlatConfig }) : early();
  // eslint-plugin-import keys its caches on the settings.
  return new ESLint(generation ? { overrideConfig: { settings: { clinicGeneration: generation } } } : {});
}

// typescript-eslint's programs take in a file's text when it is parsed.
async function tellTypes(file) {
  try {
    const config = await eslint.calculateConfigForFile(file);
    const { parser, parserOptions } = config.languageOptions ?? { ...config, parser: require(config.parser) };
    const { services } = parser.parseForESLint(textOf(file), { ...parserOptions, filePath: file });
    return services.program.getSourceFile(file).text === textOf(file);
  } catch {
    return false;
  }
}

// False where some plugin might keep the old text.
async function takeIn(changed) {
  const heap = v8.getHeapStatistics();
  if (heap.used_heap_size > heap.heap_size_limit * 0.7) return false;
  if (changed.some((file) => delegates || readBy.others.has(file))) return false;
  for (const file of changed) {
    results.delete(file);
    if (readBy.types.has(file) || readBy.imports.has(file)) results.clear();
    if (readBy.types.has(file) && !(await tellTypes(file))) return false;
  }
  if (changed.some((file) => readBy.imports.has(file))) {
    readBy.imports.clear();
    generation += 1;
    eslint = await load();
  }
  return true;
}

async function lint(file) {
  if (!results.has(file)) {
    const [result] = await eslint.lintText(textOf(file), { filePath: file, warnIgnored: true });
    results.set(file, result.messages);
    if (readBy.types.size) readBy.types.add(file); // A program got its text from ESLint.
  }
  return results.get(file);
}

// As pnpm's launcher does, so that shared settings find their plugins.
if (folder.split(path.sep).includes(".pnpm")) {
  const folders = Module._nodeModulePaths(folder).filter((one) => one.includes(".pnpm"));
  process.env.NODE_PATH = [...folders, process.env.NODE_PATH].filter(Boolean).join(path.delimiter);
  Module._initPaths();
}
watchPlugins();

serve(async ({ texts, paths }) => {
  const absolute = (name) => path.join(root, name);
  for (const [name, text] of Object.entries(texts)) held.set(absolute(name), text);
  if (!eslint) eslint = await load();
  else if (!(await takeIn(Object.keys(texts).map(absolute)))) return null;
  const messages = {};
  for (const name of paths) messages[name] = await lint(absolute(name));
  return { messages, delegates, read: [...readBy.others].map((file) => path.relative(root, file)) };
});
