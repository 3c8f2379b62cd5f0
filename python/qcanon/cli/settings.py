"""The table `[tool.qcanon.test]` of `pyproject.toml`, as defaults for the command line."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from qcanon.errors import QcanonError

_FILE = "pyproject.toml"


def _table() -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:  # pytest depends on it there.
        import tomli as tomllib

    try:
        settings = tomllib.loads(Path(_FILE).read_text("utf-8-sig"))
        return dict(settings.get("tool", {}).get("qcanon", {}).get("test", {}))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise QcanonError("syntax", f"cannot be read as TOML in UTF-8: {error}", _FILE) from None


def read_settings(ctx: click.Context) -> tuple[dict[str, Any], list[str]]:
    """The values of the command's parameters, by their names; and the arguments for pytest."""
    known = {
        "sources" if isinstance(one, click.Argument) else flag.removeprefix("--"): one
        for one in ctx.command.params
        for flag in (*one.opts, *one.secondary_opts)
        if flag.startswith("--") or isinstance(one, click.Argument)
    }
    defaults, arguments = dict[str, Any](), list[str]()
    for written, value in _table().items():
        parameter = known.get(key := written.replace("_", "-"))
        try:
            if key == "pytest-args":
                arguments = shlex.split(value) if isinstance(value, str) else [*map(str, value)]
                continue
            if parameter is None:
                raise ValueError(f"no option has this name; use pytest-args, {', '.join(known)}")
            # As text, a value meets the same checks as on the command line.
            texts = [str(one) for one in (value if isinstance(value, list) else [value])]
            takes_many = parameter.multiple or parameter.nargs == -1
            value = parameter.type_cast_value(ctx, texts if takes_many else ",".join(texts))
        except (ValueError, TypeError, click.BadParameter) as error:
            raise QcanonError(
                "option", f"[tool.qcanon.test] has {written}: {error}", _FILE
            ) from None
        is_opposite = f"--{key}" in parameter.secondary_opts
        defaults[str(parameter.name)] = not value if is_opposite else value
    return defaults, arguments
