import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // The page's scripts share one scope, and the type check finds any name that is not in it.
    files: ["tools/trace/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({
          property,
          message: "Text from a recording must stay text.",
        })),
      ],
    },
  },
  {
    files: ["tests/viewer/*.js"],
    languageOptions: {
      globals: Object.fromEntries(
        [
          "document",
          "history",
          "location",
          "process",
          "setTimeout",
          "URL",
          "URLSearchParams",
          "WheelEvent",
        ].map((name) => [name, "readonly"]),
      ),
    },
  },
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
];
