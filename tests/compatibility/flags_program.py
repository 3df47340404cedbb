"""Prints each command's flags as JSON, for whichever Cardhall is on the path."""

import json

from cardhall.cli import _main


def flags_of(command, prefix):
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter)}"]
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
        for spelling in spellings:
            yield f"{prefix} {spelling}", {"command": prefix, **describe(parameter)}
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from flags_of(subcommand, f"{prefix} {name}")


def describe(parameter):
    return {
        "required": parameter.required,
        "default": str(parameter.default),
        "variable": parameter.envvar,
        "is_switch": getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs < 0,
    }


if __name__ == "__main__":
    commands = {name: _main._command_line(name).commands[name] for name in _main.COMMANDS}
    flags = dict(flag for name, it in commands.items() for flag in flags_of(it, name))
    print(json.dumps({"source": _main.__file__, "flags": flags}))
