"""Lanes count their rewards many steps at a time, which is cheaper, for as long as nobody reads the counts."""

from typing import TYPE_CHECKING

import numpy as np

from ..core.lanes import add
from ..core.state import PerArm
from ..core.types import Array, LaneArm, LaneValue

if TYPE_CHECKING:
    from ..BasePolicy import BasePolicy

ENTRIES = 2**13  # steps × lanes that may wait


class Backlog:
    """The counts of a policy that has not looked at them yet, and the rewards that are still to be added."""

    def __init__(self, policy: "BasePolicy") -> None:
        self.counts = {name: policy._declared.arrays[name].make(policy) for name in ("pulls", "rewards")}
        shape = 1 + ENTRIES // policy.lanes[0], *policy.lanes
        self.cells, self.paid, self.waiting = np.empty(shape, np.intp), np.empty(shape), 0

    def add(self, cells: LaneArm, reward: LaneValue) -> None:
        """Take one reward for each lane."""
        self.cells[self.waiting], self.paid[self.waiting] = cells, reward
        self.waiting += 1
        if self.waiting == len(self.cells):
            self.settled()

    def settled(self) -> dict[str, Array]:
        """The counts with all rewards so far, added in their order."""
        cells, paid, self.waiting = self.cells[: self.waiting].ravel(), self.paid[: self.waiting].ravel(), 0
        add(self.counts["pulls"], cells, 1)
        add(self.counts["rewards"], cells, paid)
        return self.counts


class Tally(PerArm):
    """`pulls` or `rewards`. At its first use it takes over from the backlog, which then gets no more."""

    def __get__(self, policy: "BasePolicy", owner: type | None = None) -> Array:  # type: ignore[override]
        if policy is None or (counts := self.current(policy)) is None:
            return super().__get__(policy, owner)
        return vars(policy).setdefault(self.name, counts.copy("F"))

    def current(self, policy: object) -> Array | None:
        backlog = None if self.name in vars(policy) else vars(policy).get("_count_backlog")
        return backlog.settled()[self.name] if backlog else super().current(policy)


def new_backlog(policy: "BasePolicy") -> Backlog | None:
    """None for a plain object, and for a class that keeps its counts in another way."""
    tallies = all(isinstance(policy._declared.all.get(name), Tally) for name in ("pulls", "rewards"))
    return Backlog(policy) if policy.lanes and tallies else None
