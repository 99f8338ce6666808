// Formats texts with a project's Prettier: node prettier.cjs PACKAGE_FOLDER
"use strict";
const serve = require("./serve.cjs");

serve(async ({ file, text }) => {
  const prettier = require(process.argv[2]);
  if ((await prettier.getFileInfo(file, { ignorePath: ".prettierignore" })).ignored) return text;
  return prettier.format(text, { ...(await prettier.resolveConfig(file, { editorconfig: true })), filepath: file });
});
