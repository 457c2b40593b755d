import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/"] },
    js.configs.recommended,
    { languageOptions: { globals: globals.browser } },
    { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.node } },
];
