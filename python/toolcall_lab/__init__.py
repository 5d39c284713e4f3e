"""The lab for pytest. The fixtures `lab` and `lab_options` need no import."""
from .scope import LabError, Scope

__all__ = ["LabError", "Scope"]
