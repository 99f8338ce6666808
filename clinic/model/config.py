"""The `[model]` table of the user's own config, and the providers that it can name."""

import os
import re
from dataclasses import dataclass, field

from clinic.errors import ClinicError
from clinic.keys import is_secret
from clinic.settings import user_config_path, user_section


@dataclass(frozen=True)
class ProviderSettings:
    url: str = ""
    key_env: str = ""  # The variable that holds its key.
    free: bool | None = None


@dataclass(frozen=True)
class ModelConfig:
    enabled: bool = False
    budget: float = 0.5
    daily_budget: float | None = None
    deadline: float = 300  # Seconds for all the requests of a run.
    timeout: float = 120  # For one.
    parallel: int = 6
    local: str = ""  # Each rung is [PROVIDER:]MODEL[@EFFORT], or empty to leave it out.
    cheap: str = "claude-haiku-5-5"
    mid: str = "claude-sonnet-5-6"
    top: str = "claude-opus-5-6"
    providers: dict[str, ProviderSettings] = field(default_factory=dict)


def model_config() -> ModelConfig:
    return user_section("model", ModelConfig)


def enabled() -> bool:
    """Whether the user has switched the model lane on for every `clinic fix`."""
    return model_config().enabled


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    key_env: str = ""
    free: bool = False

    @property
    def key(self) -> str:
        names = [self.key_env, "ANTHROPIC_AUTH_TOKEN"] if self.key_env == "ANTHROPIC_API_KEY" else [self.key_env]
        return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")

    @property
    def lacks_key(self) -> bool:
        return bool(self.key_env and not self.key)

    @property
    def on_this_machine(self) -> bool:
        return bool(re.match(r"(?i)https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)", self.url))

    def check(self) -> None:
        if not re.fullmatch(r"(?i)https?://([^/\s]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\S*)?", self.url):
            cure = f"Correct its variable, or `url` under [model.providers.{self.name}] in {user_config_path()}."
            raise ClinicError(f"the address of the provider {self.name} is no http:// or https:// URL", cure)
        if not (self.key.isascii() and self.key.isprintable()):
            raise ClinicError(f"{self.key_env} holds a character that no key has", "Copy the key again.")


def providers(config: ModelConfig) -> dict[str, Provider]:
    def url(variable: str, default: str) -> str:
        return os.environ.get(variable) or default

    built_in = [
        Provider("anthropic", url("ANTHROPIC_BASE_URL", "https://api.anthropic.com"), "ANTHROPIC_API_KEY"),
        Provider("openrouter", url("OPENROUTER_BASE_URL", "https://openrouter.ai/api"), "OPENROUTER_API_KEY"),
        Provider("ollama", "http://localhost:11434", free=True),
        Provider("llamacpp", "http://localhost:8080", free=True),
    ]
    known = {provider.name: provider for provider in built_in}
    for name, own in config.providers.items():
        base = known.get(name, Provider(name, ""))
        free = base.free if own.free is None else own.free
        known[name] = Provider(name, own.url or base.url, own.key_env or base.key_env, free)
        if own.key_env and not is_secret(own.key_env):
            cure = "End the variable's name with _KEY or _TOKEN: clinic keeps such variables from the tools it runs."
            raise ClinicError(f"`key-env` of [model.providers.{name}] does not look like the name of a key", cure)
    return known
