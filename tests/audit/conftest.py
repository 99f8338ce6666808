from tests.ledger.conftest import audit, clinic  # noqa: F401
