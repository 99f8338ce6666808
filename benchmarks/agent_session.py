"""The same scripted tasks in the real Claude Code, with and without the plugin.

    python -m benchmarks.agent_session

The model is a script on loopback, so this shows what the plugin adds and which requests it makes needless. It does
not show how a real model behaves. Tokens are a quarter of the characters, and costs are Claude Code's own totals.
"""

import tempfile
from pathlib import Path

from clinic.agent.claude import marketplace
from clinic.agent.loopback import reply, tool
from clinic.ledger.entries import Injection
from clinic.ledger.store import Ledger
from clinic.workspace.project import open_project
from tests import claude_code
from tests.repo import Repo

PRICE = "export function price(cents: number): number {\n  return cents / 100;\n}\n"
IMPORT = 'import { price } from "./price";\n\n'
TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")


def scripts(root):
    """By task: the replies without the plugin, then with it. Without it, the agent runs the compiler to find errors."""
    cart = str(root / "src/cart.ts")

    def write(imports, argument):
        body = f"export function total(): number {{\n  return price({argument});\n}}\n"
        return reply(tool("Write", file_path=cart, content=imports + body))

    def edit(old, new):
        return reply(tool("Edit", file_path=cart, old_string=old, new_string=new))

    check = reply(tool("Bash", command="node_modules/.bin/tsc"))
    add_import, mend = edit("export", f"{IMPORT}export"), edit('"12"', "12")
    clean, unimported, both = write(IMPORT, "12"), write("", "12"), write("", '"12"')
    return {
        "No errors": ([clean], [clean]),
        "A missing import": ([unimported, check, add_import, check], [unimported, check]),
        "A missing import and a type error": ([both, check, add_import, check, mend, check], [both, mend, check]),
        "A type error that the agent leaves": ([write(IMPORT, '"12"')], [write(IMPORT, '"12"')]),
    }


def session(folder, task, gated, plugins):
    repo = Repo(folder / "project").typescript().commit({"src/price.ts": PRICE})
    script = {"Add a cart": scripts(repo.root)[task][gated]}
    options = [word for name in plugins for word in ("--plugin-dir", marketplace() / "plugin" / name)]
    done = claude_code.run(repo.root, folder / "home", "Add a cart", script, *options)
    assert bool(repo.run("node_modules/.bin/tsc").returncode) == task.endswith("leaves")
    tokens = sum(usage[name] for usage in done.result["modelUsage"].values() for name in TOKENS)
    logged = sum(one.tokens for one in Ledger(open_project([repo.root])).read(Injection))
    print(
        f"| {task} | {', '.join(plugins) or 'none'} | {len(done.requests)} | {tokens:,} "
        f"| ${done.result['total_cost_usd']:.4f} | {logged} |"
    )


if __name__ == "__main__":
    print("| Scripted task | Plugins | Requests | Tokens | Cost | Injected, by the ledger |\n" + "|---" * 6 + "|")
    runs = [(task, plugins) for task in scripts(Path()) for plugins in ([], ["clinic"])]
    runs += [("No errors", ["clinic", name]) for name in ("clinic-model", "clinic-effort")]
    for task, plugins in runs:
        with tempfile.TemporaryDirectory() as folder:
            session(Path(folder), task, bool(plugins), plugins)
