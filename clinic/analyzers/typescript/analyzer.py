"""The project's own TypeScript, through its server."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from clinic.analyzers.documents import Documents, Sessions
from clinic.analyzers.lsp import LanguageServer
from clinic.analyzers.protocol import Checked, Navigator
from clinic.analyzers.typescript.compiler import INSTALL, Backend, Compiler, find_compiler
from clinic.analyzers.typescript.faults import project_fault, require_sound, useless_config
from clinic.analyzers.typescript.findings import to_finding
from clinic.analyzers.typescript.native import NativeApi
from clinic.analyzers.typescript.tsserver import TsServer
from clinic.code.graph import import_graph
from clinic.code.projects import installed, json_ids, node_dependencies, package_name, ts_projects
from clinic.code.tsconfig import TsConfig, TsProjects
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, SCRIPTS, TYPESCRIPT, Language
from clinic.records import Fault, Finding, Kind
from clinic.source import Source
from clinic.workspace.files import stamp
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

# Type acquisition would download packages.
LSP_SETTINGS = {"disableAutomaticTypeAcquisition": True, "tsserver": {"automaticTypeAcquisition": {"enabled": False}}}


class TypeScript:
    name = "tsc"
    follows: Language | None = "typescript"

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._backends: Sessions[Backend] = Sessions(workspace, SCRIPTS)
        self._navigators: Sessions[LanguageServer] = Sessions(workspace, SCRIPTS)

    def select(self, snapshot: Snapshot) -> list[str]:
        """A config counts too where it covers no file, so that this is reported."""
        scripts = snapshot.ending(SCRIPTS)
        if not scripts and not snapshot.ending(("tsconfig.json",)):
            return []
        projects = ts_projects(self._workspace, snapshot)
        if not projects.configs:
            return [path for path in scripts if path.endswith(TYPESCRIPT) and ".d." not in path]
        paths = [path for path in scripts if path.endswith(TYPESCRIPT) or _checks_script(projects.owner(path))]
        extended = {path for config in projects.configs.values() for path in config.chain if path != config.path}
        for config in projects.configs.values():
            used = config.references or config.path in extended or any(map(config.includes, scripts))
            dangling = any(reference not in snapshot.files for reference in config.references)
            if _checks_script(config) and (config.error or dangling or not used):
                paths.append(config.path)
        return paths

    def fingerprint(self, snapshot: Snapshot) -> object:
        manifests = [item for item in snapshot.derived(json_ids) if item[0].endswith("package.json")]
        configs = ts_projects(self._workspace, snapshot).configs
        return manifests, sorted((path, config.chain) for path, config in configs.items()), self._dependencies(snapshot)

    def describe(self, snapshot: Snapshot) -> str:
        by_compiler = defaultdict(list)
        for config in ts_projects(self._workspace, snapshot).configs.values():
            by_compiler[self._compiler(config)].append(config.path)
        return "\n".join(
            f"TypeScript {c.version} at {c.package}, with {', '.join(sorted(own))}" for c, own in by_compiler.items()
        )

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        projects, checked = ts_projects(self._workspace, snapshot), Checked()
        if not projects.configs:
            cure = "Add one (`npx tsc --init`), or list these files under `exclude` in clinic.toml."
            return Checked(faults=[Fault(self.name, f"{paths[0]} has no tsconfig.json", cure, tuple(paths))])
        by_config = defaultdict(list)
        for path in paths:
            if path in projects.configs:
                checked.faults.append(useless_config(snapshot, projects.configs[path]))
            else:
                checked.skipped.add(path)
                for config in self._judges(snapshot, projects, path):
                    by_config[config.path].append(path)
        for name, own in sorted(by_config.items()):
            if projects.configs[name].error or any(map(projects.configs[name].includes, snapshot.ending(SCRIPTS))):
                checked.skipped -= self._check_project(snapshot, projects.configs[name], own, checked)
        return checked

    def keeps_types(self, old: Sequence[Source], snapshot: Snapshot) -> bool:
        from clinic.analyzers.typescript.sameness import is_same, probe

        probes = {source.path: found for source in old if (found := probe(source, snapshot.source(source.path)))}
        if len(probes) < len(old):
            return False
        probed = snapshot.with_files({path: found.text.encode() for path, found in probes.items()})
        projects = ts_projects(self._workspace, snapshot)

        def answers(path: str) -> Iterator[str]:
            for config in filter(lambda config: config.includes(path), self._judges(snapshot, projects, path)):
                backend = self._backend(snapshot, self._compiler(config))  # So the probe stays off the disk.
                backend.sync(probed)
                program = backend.program(probed, config.path, [path])
                yield from (diagnostic.message for diagnostic in backend.diagnostics(probed, program, [path]))

        with suppress(ClinicError):
            return all(is_same(found, answers(path)) for path, found in probes.items())
        return False

    def _judges(self, snapshot: Snapshot, projects: TsProjects, path: str) -> list[TsConfig]:
        """The owner and the projects beside it, such as one for Node; without an owner, those that import the file."""
        if owner := projects.owner(path) or _broken_above(projects, path):
            return [c for c in projects.beside(owner) if owner.path not in c.references and _checks_script(c)]
        importers = import_graph(self._workspace, snapshot, "typescript").importers([path])
        return list({config.path: config for config in map(projects.owner, importers) if config}.values())

    def navigator(self, snapshot: Snapshot, path: str) -> Navigator | None:
        config = ts_projects(self._workspace, snapshot).nearest(path)
        if not config:
            return None
        compiler = self._compiler(config)
        if not compiler.native:
            backend = self._backend(snapshot, compiler)
            return backend if isinstance(backend, TsServer) else None

        def start(documents: Documents) -> LanguageServer:
            return LanguageServer("tsc", [compiler.binary, "--lsp", "--stdio"], documents, LSP_SETTINGS)

        return self._navigators.get(
            snapshot, self._workspace.view(snapshot).root, compiler, self._setup(snapshot), start
        )

    def close(self) -> None:
        self._backends.close()
        self._navigators.close()

    def _compiler(self, config: TsConfig) -> Compiler:
        return find_compiler(self._workspace.root, config.folder)

    def _dependencies(self, snapshot: Snapshot) -> object:
        workspace = self._workspace
        folders = sorted({config.folder for config in ts_projects(workspace, snapshot).configs.values()})
        packages = sorted({str(installed(workspace.root / folder, "typescript")) for folder in folders})
        compilers = [(package, stamp(f"{package}/package.json")) for package in packages]
        return compilers, workspace.extras.packages, workspace.extras.code((*SCRIPTS, ".json"))

    def _setup(self, snapshot: Snapshot) -> object:
        """A server reads JSON files from disk, once."""
        return snapshot.derived(json_ids), self.fingerprint(snapshot)

    def _backend(self, snapshot: Snapshot, compiler: Compiler) -> Backend:
        def start(documents: Documents) -> Backend:
            return NativeApi(compiler, documents) if compiler.native else TsServer(compiler, documents)

        return self._backends.get(snapshot, self._workspace.view(snapshot).root, compiler, self._setup(snapshot), start)

    def _check_project(self, snapshot: Snapshot, config: TsConfig, paths: list[str], checked: Checked) -> set[str]:
        """Add to `checked`, and return the paths that are now accounted for."""
        try:
            if config.error:
                raise ClinicError(config.error, "Correct it.")
            backend = self._backend(snapshot, self._compiler(config))
            documents, own = backend.documents, backend.documents.absolute("")
            backend.sync(snapshot, [path for path in paths if not snapshot.source(path).is_utf8])
            members = list(islice(filter(config.includes, snapshot.ending(SCRIPTS)), 5))
            program = backend.program(snapshot, config.path, members)
            checked.external |= {file for file in program.files if "/node_modules/" in file or not file.startswith(own)}
            held = {file: path for path in paths if (file := documents.absolute(path)) in program.files}
            require_sound(documents, config, program.errors)
            diagnostics = (
                [*program.errors, *backend.diagnostics(snapshot, program, list(held.values()))] if held else []
            )
            require_sound(documents, config, [diagnostic for diagnostic in diagnostics if not diagnostic.file])
            findings = [
                to_finding(documents, snapshot, snapshot.source(held[d.file]), d) for d in diagnostics if d.file in held
            ]
            checked.findings += [finding for finding in findings if self._is_real(snapshot, finding)]
            return set(held.values())
        except ClinicError as error:
            checked.faults.append(project_fault(self._workspace.root, snapshot, config, error, paths))
            return set(paths)

    def _is_real(self, snapshot: Snapshot, finding: Finding) -> bool:
        """Raises ClinicError for a dependency that is not installed, as that falsifies the findings around it."""
        if finding.kind is Kind.EXPORT:
            return not re.search(r"'\"\*\.(vue|svelte|astro)\"'", finding.message)
        if finding.kind is not Kind.MODULE:
            return True
        specifier = snapshot.text(finding.path)[finding.start : finding.end].strip("'\"`")
        name, folder = package_name(specifier), (self._workspace.root / finding.path).parent
        if name in node_dependencies(snapshot, finding.path) and not installed(folder, name):
            raise ClinicError(f"{name} is in package.json but not in node_modules", INSTALL)
        component = "/" + specifier.rpartition("/")[2]
        return not (
            specifier.endswith(COMPONENTS)
            and any(f"/{path}".endswith(component) for path in snapshot.ending(COMPONENTS))
        )


def _checks_script(config: TsConfig | None) -> bool:
    """A jsconfig.json without `checkJs` only serves an editor."""
    return bool(config and (not config.path.endswith("jsconfig.json") or config.options.get("checkJs")))


def _broken_above(projects: TsProjects, path: str) -> TsConfig | None:
    return next((config for config in projects.around(path) if config.error), None)
