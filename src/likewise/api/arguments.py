"""From a caller's keywords to settings that stand alone."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from likewise.io.read.sources import read_text
from likewise.parallel import check_not_forked
from likewise.settings import Settings


def settings_of(options: dict[str, Any]) -> Settings:
    """The options, checked, with the words of a stop-word file in place of its name."""
    check_not_forked()
    settings = Settings.of(options)
    name = settings.stop_words
    if not isinstance(name, str) or not (Path(name).suffix or Path(name).is_file() or len(Path(name).parts) > 1):
        return settings
    lines = [line for line in read_text(name, None).splitlines() if not line.startswith("#")]
    words = {word for line in lines for word in line.replace(",", " ").replace(";", " ").split()}
    return replace(settings, stop_words=tuple(sorted(words)))
