"""The languages that ast-grep has built in, and their files."""

SUFFIXES = {
    "bash": ".sh .bash .bats .cgi .command .env .fcgi .ksh .tmux .tool .zsh",
    "c": ".c .h",
    "cpp": ".cc .cpp .c++ .cxx .hh .hpp .cu .ino",
    "csharp": ".cs",
    "css": ".css .scss",
    "dart": ".dart",
    "elixir": ".ex .exs",
    "go": ".go",
    "haskell": ".hs",
    "hcl": ".hcl .nomad .tf .tfvars .workflow",
    "html": ".html .htm .xhtml",
    "java": ".java",
    "javascript": ".js .jsx .cjs .mjs",
    "json": ".json",
    "kotlin": ".kt .ktm .kts",
    "lua": ".lua",
    "markdown": ".md .markdown",
    "nix": ".nix",
    "php": ".php",
    "python": ".py .py3 .pyi .bzl .bazel",
    "ruby": ".rb .rbw .gemspec",
    "rust": ".rs",
    "scala": ".scala .sc .sbt",
    "solidity": ".sol",
    "swift": ".swift",
    "tsx": ".tsx",
    "typescript": ".ts .cts .mts",
    "yaml": ".yml .yaml",
    "zig": ".zig",
}
ALIASES = {"c++": "cpp", "golang": "go", "c#": "csharp"}
BY_SUFFIX = {suffix: name for name, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
IN_HTML = ("javascript", "typescript", "tsx", "css")


def grammar_named(name: str) -> str | None:
    """ast-grep takes a name in any letter case, and a usual suffix in its place."""
    name = name.lower()
    return name if name in SUFFIXES else ALIASES.get(name) or BY_SUFFIX.get(f".{name}")


def grammar_of(path: str) -> str | None:
    return BY_SUFFIX.get(path[path.rfind(".") :])
