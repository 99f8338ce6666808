"""Where the plugins are, and where Claude Code keeps its settings."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import clinic

MARKETPLACE = GATE_PLUGIN = "clinic"
SHARED_SETTINGS, OWN_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"


def marketplace() -> Path:
    """A wheel carries a copy; a checkout is one."""
    package = Path(clinic.__file__).parent
    return package / "marketplace" if (package / "marketplace").is_dir() else package.parent


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def setting(root: Path, name: str) -> dict[str, Any]:
    """One table of the settings, as Claude Code merges it for a project."""
    merged: dict[str, Any] = {}
    for path in (user_folder() / "settings.json", root / SHARED_SETTINGS, root / OWN_SETTINGS):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            merged |= json.loads(path.read_bytes())[name]
    return merged


def is_enabled(root: Path, plugin: str) -> bool:
    return bool(setting(root, "enabledPlugins").get(f"{plugin}@{MARKETPLACE}"))


def has_moved(root: Path) -> bool:
    """Whether the settings name a folder that is gone, as after clinic was installed again elsewhere."""
    match setting(root, "extraKnownMarketplaces").get(MARKETPLACE):
        case {"source": {"source": "directory", "path": str(path)}}:
            return not os.path.isdir(root / path)
    return False
