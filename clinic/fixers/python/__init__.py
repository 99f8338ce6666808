from clinic.fixers.protocol import Fixer
from clinic.fixers.python import typos, undefined, unused_imports

FIXERS: dict[str, Fixer] = {
    "import": undefined.fixer("import"),
    "module-prefix": undefined.fixer("module-prefix"),
    "receiver": undefined.fixer("receiver"),
    "name-spelling": undefined.fixer("name-spelling"),
    "member-spelling": typos.member,
    "argument-spelling": typos.keyword_argument,
    "keyword-spelling": typos.statement_keyword,
    "unused-import": unused_imports.unused_import,
}
