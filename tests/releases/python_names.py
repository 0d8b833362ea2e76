"""What `quotum_client` and its public modules export, with signatures."""

import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import quotum_client

# Users are handed these, and never construct them.
_HANDED_OUT = ("Decision", "Reservation", "Hold", "Clock", "Stack")


def python_names():
    """`quotum_client.v1` is generated from the protos, which buf holds."""
    modules = [each.name for each in pkgutil.iter_modules(quotum_client.__path__, "quotum_client.")]
    found = {}
    for name in ("quotum_client", *(m for m in modules if "._" not in m and ".v1" not in m)):
        module = import_module(name)
        for exported in module.__all__:
            found |= dict(described(f"{name}.{exported}", getattr(module, exported)))
        found |= {
            f"{name}.{fixture}": ["fixture"]
            for fixture, value in vars(module).items()
            if type(value).__module__ == "_pytest.fixtures"
        }
    return found


def described(name, value):
    if not inspect.isclass(value):
        yield name, _kind(value)
        return
    yield name, [f"extends {base.__name__}" for base in value.__mro__[1:] if _is_public_base(base)]
    for base in reversed(value.__mro__):
        if base.__module__.startswith("quotum_client") or base is value:
            members = dict.fromkeys(_attributes(base)) | dict(vars(base))
            if value.__name__ in _HANDED_OUT:
                members.pop("__init__", None)
            for member, held in members.items():
                is_protocol = re.fullmatch(r"__(init|call|bool|a?enter|a?exit)__", member)
                if is_protocol or not member.startswith("_"):
                    yield f"{name}.{member}", _kind(held)


def _is_public_base(base):
    return base.__name__ in quotum_client.__all__ or (
        base is not object and not base.__module__.startswith(("quotum_client", "typing", "abc"))
    )


def _attributes(cls):
    """Its annotated fields, and what its constructor sets."""
    code = getattr(vars(cls).get("__init__"), "__code__", None)
    source = inspect.getsource(code) if code and Path(code.co_filename).is_file() else ""
    return [*inspect.get_annotations(cls), *re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", source)]


def _kind(value):
    function = getattr(value, "__func__", value)
    if not inspect.isfunction(function):
        return ["attribute"]
    parameters = [
        each.replace(annotation=each.empty, default=_shown(each.default))
        for each in inspect.signature(function).parameters.values()
    ]
    keyword = "async def" if inspect.iscoroutinefunction(function) else "def"
    return [f"{keyword} {inspect.Signature(parameters)}"]


def _shown(default):
    is_literal = isinstance(default, str | int | float | tuple | None)
    return default if is_literal or default is inspect.Parameter.empty else "..."
