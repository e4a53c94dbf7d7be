"""Cells of a spreadsheet whose text cannot be known."""

from typing import Self, TypeVar

from frr.errors import InputError

T = TypeVar("T")


class SpoiltCell(str):
    """A cell that no longer holds what was typed. It is an error only once it is used."""

    fault: str

    @classmethod
    def of(cls, text: str, fault: str) -> Self:
        cell = cls(text)
        cell.fault = fault
        return cell


def usable(value: T) -> T:
    """Return a value, or raise InputError if it is a spoilt cell."""
    if isinstance(value, SpoiltCell):
        raise InputError(value.fault)
    return value
