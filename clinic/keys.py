"""Which environment variables may hold a key. The worker's client uses this, so it imports nothing."""

PREFIXES = ("ANTHROPIC_", "OPENROUTER_", "ACTIONS_", "INPUT_")
WORDS = frozenset({"KEY", "KEYS", "PAT", "AUTH", "PASS", "JWT"})
ENDINGS = ("APIKEY", "TOKEN", "TOKENS", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "CREDENTIAL", "CREDENTIALS")


def is_secret(name: str) -> bool:
    name = name.upper()
    if name.startswith("GIT_CONFIG_KEY_") or name == "SSH_AUTH_SOCK":  # A setting's name, and a path.
        return False
    words = (word.rstrip("0123456789") for word in name.split("_"))
    return name.startswith(PREFIXES) or any(word in WORDS or word.endswith(ENDINGS) for word in words)
