"""What one lane of a policy has learnt, and a policy whose lanes each go on from such a snapshot.

It covers declared arrays and counts, a sliding window, and a model's arrays. Other state is left as it starts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..ModelPolicy import ModelPolicy
from .children import family
from .memory import SlidingWindow
from .protocol import Driven
from .state import PerArm
from .types import Array


class LaneState(NamedTuple):
    """One lane of one policy."""

    counts: dict[str, int]
    arrays: dict[str, Array]
    window: dict[str, Array]


Snapshot = list[LaneState]  # of a policy and its children


def snapshot(policy: Driven, lane: int) -> Snapshot:
    """Copies, so that the policy may go on."""
    return [
        LaneState(
            {name: _in_lane(getattr(member, name), lane) for name in member._declared.counts},
            {name: values[lane].copy() for name, (values, _) in _arrays(member).items()},
            SlidingWindow._window.of_lane(member, lane) if isinstance(member, SlidingWindow) else {},
        )
        for member in family(policy)
    ]


def restore(policy: Driven, snapshots: Sequence[Snapshot], orders: Sequence[Array]) -> None:
    """Give a new policy's lanes the snapshots, once for each order of the arms. An order must be its own inverse."""
    for member, lanes in zip(family(policy), zip(*snapshots), strict=True):
        for name in member._declared.counts:
            column = np.tile([[lane.counts[name]] for lane in lanes], (len(orders), 1))
            setattr(member, name, column if len(lanes) > 1 else column.item(0))
        for name in lanes[-1].arrays:
            getattr(member, name.partition(".")[0])  # it is made on first use
        for name, (values, per_arm) in _arrays(member).items():
            own = np.array([lane.arrays.get(name, first) for lane, first in zip(lanes, values)])
            values[...] = np.concatenate([own[:, order] if per_arm else own for order in orders])
        if isinstance(member, SlidingWindow):
            member._window = SlidingWindow._window.joined([lane.window for lane in lanes], orders)
        member._forget(*member._declared.fleeting)


def matches(policy: Driven, lane: int, expected: Snapshot) -> bool:
    """Whether the lane has exactly those counts and arrays."""
    for member, (counts, arrays, _) in zip(family(policy), expected, strict=True):
        found = _arrays(member)
        if any(count != _in_lane(getattr(member, name), lane) for name, count in counts.items()):
            return False
        if any(values.tobytes() != found[name][0][lane].tobytes() for name, values in arrays.items()):
            return False
    return True


def agree(policy: Driven, lanes: slice, others: slice) -> bool:
    """Whether the two runs of lanes have exactly the same arrays."""
    arrays = (values for member in family(policy) for values, _ in _arrays(member).values())
    return all(values[lanes].tobytes() == values[others].tobytes() for values in arrays)


def _in_lane(count: int | Array, lane: int) -> int:
    return count.item(lane) if isinstance(count, np.ndarray) else count


def _arrays(policy: Driven) -> dict[str, tuple[Array, bool]]:
    """Those that have been made, each with whether the arms are its second axis."""
    states = policy._declared.arrays.items()
    arrays = {name: (state.current(policy), isinstance(state, PerArm)) for name, state in states}
    if isinstance(policy, ModelPolicy) and (model := ModelPolicy.model.current(policy)):
        arrays |= {f"model.{name}": (value, getattr(model, "disjoint", False)) for name, value in vars(model).items()}
    return {
        name: (values, per_arm)
        for name, (values, per_arm) in arrays.items()
        if isinstance(values, np.ndarray) and values.shape[:1] == policy.lanes
    }
