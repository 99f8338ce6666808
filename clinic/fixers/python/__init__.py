from clinic.fixers.protocol import Fixer
from clinic.fixers.python import (
    awaits,
    moved,
    optional,
    receiver,
    typos,
    undefined,
    unused_imports,
    unused_locals,
    vetoes,
)

FIXERS: dict[str, Fixer] = {
    "import": undefined.fixer("import"),
    "module-prefix": undefined.fixer("module-prefix"),
    "receiver": undefined.fixer("receiver"),
    "name-spelling": undefined.fixer("name-spelling"),
    "unsaved-member": receiver.unsaved_member,
    "member-spelling": typos.member,
    "argument-spelling": typos.keyword_argument,
    "keyword-spelling": typos.statement_keyword,
    "module-path": moved.module_path,
    "imported-name": moved.imported_name,
    "await": awaits.missing_await,
    "implicit-optional": optional.implicit_optional,
    "unused-import": unused_imports.unused_import,
    "unused-local": unused_locals.unused_local,
    "import-order-guard": vetoes.import_order,
    "redefinition-guard": vetoes.redefinition,
}
