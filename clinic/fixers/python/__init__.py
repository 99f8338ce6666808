from clinic.fixers.protocol import Fixer

FIXERS: dict[str, Fixer] = {}
