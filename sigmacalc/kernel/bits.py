"""Sets of variables as integers: bit i stands for variable i."""

from collections.abc import Iterable, Sequence


def members(mask: int) -> list[int]:
    """The members of a set, in rising order."""
    found = []
    while mask:
        top = mask.bit_length() - 1
        found.append(top)
        mask ^= 1 << top
    found.reverse()
    return found


def mask_of(indices: Iterable[int]) -> int:
    mask = 0
    for index in indices:
        mask |= 1 << index
    return mask


def union(table: Sequence[int], mask: int) -> int:
    """The union of `table[i]` over the members of a set."""
    total = 0
    while mask:
        top = mask.bit_length() - 1
        total |= table[top]
        mask ^= 1 << top
    return total
