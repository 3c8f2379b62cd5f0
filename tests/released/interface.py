"""What programs and scripts can rely on in the installed qcanon, as JSON values."""

import dataclasses
import inspect
import json
from enum import Enum

import qcanon
from qcanon.cli import main

# Classes that callers build, and not only receive.
BUILT = {"Arm", "QcanonError", "Samples"}
PROTOCOLS = {"__bool__", "__getitem__", "__iter__", "__len__"}


def plain(value):
    return json.loads(json.dumps(value))


def arguments(function):
    """Each argument's position, unless it is keyword-only, and its default if it has one."""
    found = {}
    for position, (name, one) in enumerate(inspect.signature(function).parameters.items()):
        found[name] = {"position": None if one.kind is one.KEYWORD_ONLY else position}
        found[name] |= {"required": True} if one.default is one.empty else {"default": one.default}
    return {"arguments": found}


def members(kind):
    if issubclass(kind, Enum):
        return {"values": {member.name: member.value for member in kind}}
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    found = {field.name: {} for field in fields}
    for name, member in vars(kind).items():
        if member is not None and (not name.startswith("_") or name in PROTOCOLS):
            found[name] = arguments(member) if inspect.isfunction(member) else {}
    return {"members": found, **(arguments(kind) if kind.__name__ in BUILT else {})}


def public(value):
    if inspect.isclass(value):
        return members(value)
    return arguments(value) if inspect.isfunction(value) else {}


def command_line(command):
    found = {}
    for position, parameter in enumerate(command.params):
        info = parameter.to_info_dict()
        facts = {key: info.get(key) for key in ("required", "nargs", "multiple", "is_flag")}
        facts["default"] = info["default"] or None
        facts["choices"] = {choice: {} for choice in info["type"].get("choices", ())}
        names = [f"#{position}"] if info["param_type_name"] == "argument" else info["opts"]
        found |= dict.fromkeys(names, facts)
    return {"arguments": found}


def describe():
    """The public names with their members, and the commands with their flags."""
    return plain(
        {
            "python": {name: public(getattr(qcanon, name)) for name in qcanon.__all__},
            "commands": {name: command_line(one) for name, one in main.commands.items()},
        }
    )


if __name__ == "__main__":
    # One name a line keeps the file short, and a difference easy to find.
    sections = (
        f'"{section}": {{\n'
        + ",\n".join(f'  "{name}": {json.dumps(facts)}' for name, facts in names.items())
        + "\n}"
        for section, names in describe().items()
    )
    print("{" + ", ".join(sections) + "}")
