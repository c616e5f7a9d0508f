"""Importing a library without the heavy modules that it loads for features we do not use."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class _Deferred(ModuleType):
    """Stands in for a module, and loads it if it is ever used."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        _withdraw()
        return getattr(importlib.import_module(self.__name__), name)


@contextmanager
def deferring(*names: str) -> Iterator[None]:
    """A package is named before its submodules."""
    for name in names:
        stand_in = sys.modules.setdefault(name, _Deferred(name))
        package, _, child = name.rpartition(".")
        if isinstance(sys.modules.get(package), _Deferred):
            setattr(sys.modules[package], child, stand_in)
    try:
        yield
    finally:
        _withdraw()


def _withdraw() -> None:
    for name, module in list(sys.modules.items()):
        if isinstance(module, _Deferred):
            del sys.modules[name]
