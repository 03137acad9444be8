"""A report: one HTML file that holds its data, styles and scripts, and can load nothing else."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import IO, Any

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./[\w-]+\.js";\n', re.MULTILINE)
_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>This report needs JavaScript. Save the file, and open it in a web browser.</noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def write_report(stream: IO[bytes], title: str, data: Any, *, styles: Sequence[str], scripts: Sequence[str]) -> None:
    """Write a page whose scripts draw `data`, which they find as JSON in the element `#data`.

    `styles` and `scripts` name files in `likewise/web`. The scripts are joined into one module, without their
    `import` lines. So list each script after those that it imports, and keep their top-level names distinct.
    """
    style, script = _joined(styles), _IMPORT.sub("", _joined(scripts))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'; form-action 'none'"
    )
    # Without "<", no text can end the script element or start a comment in it.
    escaped = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", r"\u003c")
    page = _PAGE.format(policy=policy, title=html.escape(title), style=style, data=escaped, script=script)
    # A file name that is not UTF-8 holds lone surrogates. This writes them as JSON escapes.
    stream.write(page.encode(errors="backslashreplace"))


def _joined(names: Sequence[str]) -> str:
    return "\n".join((files("likewise") / "web" / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
