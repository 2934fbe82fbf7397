"""Stages: calls that are described now and made later, in memory or through a result store.

A stage's function is pure and its result storable. Its arguments are storable values or other
stages, also inside lists, tuples and dicts. If it takes `jobs`, the runner supplies that, and the
result must not depend on it.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from smt_morph.support.progress import task

Result = TypeVar("Result", covariant=True)
Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Unkeyed:
    """An argument that cannot change a stage's result. The function is given the plain `value`."""

    value: Any


@dataclass(frozen=True, eq=False)
class Stage(Generic[Result]):
    label: str
    """What a user is shown, such as "language model fi". It is no part of the stage's identity."""
    function: Callable[..., Result]
    arguments: tuple[Any, ...]

    def inputs(self) -> Iterator["Stage[Any]"]:
        found: list[Stage[Any]] = []
        substitute(self.arguments, found.append)
        return iter(found)

    @property
    def threaded(self) -> bool:
        return "jobs" in inspect.signature(self.function).parameters

    def call(self, value_of: Callable[["Stage[Any]"], Any], jobs: int | None) -> Result:
        options = {"jobs": jobs} if self.threaded else {}
        arguments = substitute(self.arguments, value_of)
        plain = (item.value if isinstance(item, Unkeyed) else item for item in arguments)
        return self.function(*plain, **options)


def stage(label: str, function: Callable[..., Value], *arguments: Any) -> Stage[Value]:
    return Stage(label, function, arguments)


def splittable(argument: int, join: Callable[[list[Any]], Any]) -> Callable[[Function], Function]:
    """Mark a stage function that treats each row of one argument by itself, so that a cluster can
    share the rows out. The argument has `len` and `select`; `join` puts the results together."""

    def mark(function: Function) -> Function:
        vars(function)["split"] = argument, join
        return function

    return mark


def unshared(function: Function) -> Function:
    """Mark a stage function that gets a machine to itself, and so always the same threads."""
    vars(function)["unshared"] = True
    return function


def substitute(argument: Any, replacement: Callable[[Stage[Any]], Any]) -> Any:
    """`argument` with each stage in it replaced."""
    if isinstance(argument, Stage):
        return replacement(argument)
    if type(argument) in (list, tuple):
        return type(argument)(substitute(item, replacement) for item in argument)
    if isinstance(argument, dict):
        return {key: substitute(item, replacement) for key, item in argument.items()}
    return argument


def evaluate(goal: Stage[Value], jobs: int | None = None) -> Value:
    """Run `goal` and what it needs in memory, each stage once."""
    values: dict[Stage[Any], Any] = {}

    def value_of(needed: Stage[Any]) -> Any:
        if needed not in values:
            for earlier in needed.inputs():
                value_of(earlier)
            with task(needed.label):
                values[needed] = needed.call(value_of, jobs)
        return values[needed]

    return value_of(goal)
