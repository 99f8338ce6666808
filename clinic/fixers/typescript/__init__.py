"""The fixers for TypeScript and checked JavaScript, from the strongest evidence to the weakest."""

from clinic.fixers.protocol import Fixer
from clinic.fixers.typescript import (
    awaits,
    exports,
    imports,
    modifiers,
    names,
    paths,
    prefixes,
    types,
    unused,
    variables,
)

FIXERS: dict[str, Fixer] = {
    "extension": paths.extension,
    "moved-module": paths.moved_module,
    "missing-package": paths.missing_package,
    "type-only": modifiers.type_only,
    "value-import": exports.value_import,
    "import-form": exports.import_form,
    "override": modifiers.override,
    "const-to-let": modifiers.const_to_let,
    "missing-await": awaits.missing_await,
    "receiver": prefixes.receiver,
    "module-prefix": prefixes.module_prefix,
    "missing-import": imports.project_import,
    "declare-variable": modifiers.declare_variable,
    "misspelt-name": names.misspelt_name,
    "misspelt-keyword": names.misspelt_keyword,
    "misspelt-member": names.misspelt_member,
    "unreported-slip": names.unreported_slip,
    "moved-export": exports.moved_export,
    "hidden-import": imports.hidden_import,
    "package-import": imports.package_import,
    "index-signature": types.index_signature,
    "variable-type": types.variable_type,
    "parameter-type": types.parameter_type,
    "loop-annotation": types.loop_annotation,
    "unused-import": unused.unused_import,
    "unused-variable": variables.unused_variable,
}
