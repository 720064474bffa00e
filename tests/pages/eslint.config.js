import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["runtime/pages/assets/*.js"], languageOptions: { globals: globals.browser } },
  // The tests also have functions that run in the page.
  { files: ["tests/pages/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
