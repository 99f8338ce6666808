"""Why a TypeScript project cannot be checked, and the cure."""

import re
from pathlib import Path

from clinic.analyzers.documents import Documents
from clinic.analyzers.typescript.compiler import INSTALL, Diagnostic
from clinic.analyzers.typescript.findings import without_root
from clinic.code.projects import installed, node_dependencies
from clinic.code.tsconfig import TsConfig
from clinic.errors import ClinicError
from clinic.languages import SCRIPTS
from clinic.records import Fault
from clinic.workspace.snapshot import Snapshot

NO_TYPES = 2688
EXAMPLE = re.compile(r"(^|/)((example|demo|sample|template|fixture|playground|doc)s?|website)/")


def require_sound(documents: Documents, config: TsConfig, errors: list[Diagnostic]) -> None:
    if error := next((error for error in errors if not error.file.endswith(SCRIPTS)), None):
        said = without_root(documents, error.message).partition("\n")[0]
        cure = INSTALL if error.code == NO_TYPES else f"Correct {config.path}, and install what it names."
        raise ClinicError(f"{config.path}: {said} (TS{error.code})", cure)


def useless_config(snapshot: Snapshot, config: TsConfig) -> Fault:
    absent = [reference for reference in config.references if reference not in snapshot.files]
    if config.error:
        return Fault("tsc", config.error, "Correct it.", (config.path,))
    if absent:
        return Fault(
            "tsc", f"{config.path} refers to {absent[0]}, which is missing", "Correct `references`.", (config.path,)
        )
    return Fault("tsc", f"{config.path} covers no file", "Correct its `include` or `files`.", (config.path,))


def project_fault(root: Path, snapshot: Snapshot, config: TsConfig, error: ClinicError, paths: list[str]) -> Fault:
    where = "" if not config.folder or config.folder in error.message else f"{config.folder}: "
    way_out = f" Or list {config.folder} under `exclude` in clinic.toml." if config.folder else ""
    apart = _stands_apart(root, snapshot, config)
    cure = f"Install the packages of {next(snapshot.above(config.path, 'package.json'))}." if apart else error.cure
    return Fault("tsc", where + error.message, cure + way_out, tuple(paths), apart=apart)


def _stands_apart(root: Path, snapshot: Snapshot, config: TsConfig) -> bool:
    """Whether it is an example with packages of its own, which installing the project leaves out."""
    manifest = next(snapshot.above(config.path, "package.json"), "")
    if not EXAMPLE.search(manifest) or (root / manifest).with_name("node_modules").exists():
        return False
    return not all(installed(root / config.folder, name) for name in node_dependencies(snapshot, config.path))
