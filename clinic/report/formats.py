"""The formats of a run's report. Each is a module here with `render(report) -> str`."""

from importlib import import_module

from clinic.report.report import Report

FORMATS = ("text", "json", "sarif", "github", "markdown")


def render(format: str, report: Report) -> str:
    """The whole report, with its last line break."""
    text: str = import_module(f"clinic.report.{format}").render(report)
    return text
