import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {files: ["converters/**"], languageOptions: {sourceType: "script", globals: globals.browser}},
  {files: ["converters/formats/html/**"], languageOptions: {sourceType: "module"}},
  {files: ["tests/**", "tools/**"], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
