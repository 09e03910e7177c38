"""Display in Jupyter. Lower layers know nothing of pages, so their classes get the method here."""

from typing import Any, TypeVar

from .kernel.diagram import Diagram
from .syntax.problem import Problem

_Kind = TypeVar("_Kind", bound=type)


def _repr_html_(self: Any) -> str | None:
    from .pages import for_notebook

    return for_notebook(self)


def displayed(kind: _Kind) -> _Kind:
    setattr(kind, _repr_html_.__name__, _repr_html_)
    return kind


displayed(Problem)
displayed(Diagram)
