"""The audit with steps as lanes. It can only clear a policy; one that it does not clear gets the full audit.

The run of a watched lane is cut into stretches. A new policy object plays them all at once, each from the state at its
start, with the same contexts, random numbers and rewards. Each must make the same choices and end in the same state.

Before and behind the stretches lie two equal sets of strangers, who like another arm. So a vote among the lanes goes
wrong, as does a look at the first or the last one. Code that writes to a lane by its number sets the two sets apart.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from Policies import BasePolicy, IndexPolicy
from Policies.core.protocol import Driven
from Policies.core.snapshots import LaneState, Snapshot, agree, matches, restore, snapshot
from Policies.core.streams import LaneStream, Seeds, Tape
from Policies.core.types import Array

from ..problems.block import Block

STRETCHES = 256  # about so many are played at once,
MOST_FLOATS = 2**20  # unless they hold more numbers than this
COPIES = 3  # of each stretch, its strangers included
# A row per step of the arms, the rewards and what was shown; and a row per draw, by its distribution and shape.
Rows = dict[str | tuple[str, tuple[int, ...]], Array]
Start = Callable[[LaneStream], Driven]


class Stretch(NamedTuple):
    """Some consecutive steps of one lane."""

    before: Snapshot
    rows: Rows
    after: Snapshot  # empty if it is not known

    @property
    def steps(self) -> int:
        return len(self.rows["arms"])


class QuickAudit:
    """Follows a policy's run. `starts` has the lanes to watch, each with what makes a new policy of its kind."""

    def __init__(self, policy: Driven, starts: Mapping[int, Start], horizon: int, floats_per_lane: int) -> None:
        self.policy, self.starts, self.floats = policy, starts, floats_per_lane
        self.stream = cast(LaneStream, policy.stream)
        self.stream.new_tape = partial(_LoggedTape, lanes=list(starts))
        self.length = min(max(128, horizon // STRETCHES), 1024)  # the steps of a stretch, at most
        shortcut = policy._shortcut if isinstance(policy, IndexPolicy) else None
        self.end = (shortcut and shortcut.formula_steps) or horizon  # of the steps in which the user's code runs
        self.holds, self.done = True, 0  # whether all has gone the same so far, and for how many steps
        self.states: list[Snapshot] = []  # of the watched lanes
        self.blocks: list[Rows] = []  # since then, with an axis of those lanes
        self.stretches: list[list[Stretch]] = [[] for _ in starts]

    @property
    def following(self) -> bool:
        return self.holds and self.done < self.end

    @property
    def longest_block(self) -> int:
        """In steps × lanes. The state can be seen only between blocks, unless it is a sum of the rewards."""
        only_adds = isinstance(self.policy, BasePolicy) and self.policy._only_adds
        return sys.maxsize if only_adds or self.end < self.length else self.length * self.policy.lanes[0]

    def begin(self, block: Block) -> None:
        """The block comes next."""
        if block.contexts is not None and 8 * block.contexts[0, 0].size * self.length > MOST_FLOATS:
            self.holds = False  # beside such lanes the full audit costs little
        # The first block is played alone, since policies begin in ways of their own.
        play = not self.done or block.start >= self.end
        if play or not self.holds or sum(len(rows["arms"]) for rows in self.blocks) + block.steps > self.length:
            self._cut(play, block.start)

    def played(self, block: Block, arms: Array, rewards: Array) -> None:
        """These were its arms and rewards."""
        if self.following:
            rows = {"arms": arms, "rewards": rewards, "contexts": block.contexts, "available": block.available}
            ours = np.s_[: self.end - block.start, list(self.starts)]
            self.blocks.append({name: values[ours] for name, values in rows.items() if values is not None})

    def passed(self) -> bool:
        """The run is over. Whether all of it has gone the same."""
        self._cut(True, self.policy._run.choices)
        return self.holds

    def _cut(self, play: bool, step: int) -> None:
        rows: Rows = {key: tape.spent() for key, tape in self.stream.tapes.items() if isinstance(tape, _LoggedTape)}
        if not self.following:
            return
        try:
            befores, blocks, self.blocks = self.states, self.blocks, []
            self.states = [snapshot(self.policy, lane) if step <= self.end else [] for lane in self.starts]
            rows |= {name: np.concatenate([each[name] for each in blocks]) for name in (blocks or [{}])[0]}
            for place, (before, after) in enumerate(zip(befores, self.states)):
                own = {name: values[:, place] for name, values in rows.items()}
                self.stretches[place] += self._parts(Stretch(before, own, after))
            if first := self.stretches[0]:
                floats = self.floats + sum(map(np.size, first[0].rows.values()))
                if play or len(first) >= STRETCHES or len(first) * floats > MOST_FLOATS:
                    for start, stretches in zip(self.starts.values(), self.stretches):
                        self.holds = self.holds and self._go_the_same(start, stretches)
                    self.done, self.stretches = step, [[] for _ in self.starts]
        except Exception:  # it needs one t for all lanes, say; a real fault will show in the run or the full audit
            self.holds = False

    def _parts(self, stretch: Stretch) -> Iterator[Stretch]:
        """Cut a long stretch. The states between its parts are computed as sums; the replay shows if they are wrong."""
        policy, before = cast(BasePolicy, self.policy), stretch.before
        for first in range(0, stretch.steps, self.length):
            stop, after = first + self.length, stretch.after
            rows = {
                name: values[first * len(values) // stretch.steps : stop * len(values) // stretch.steps]
                for name, values in stretch.rows.items()
            }
            if stop < stretch.steps:
                ((counts, arrays, window),) = before
                sums = {name: arrays[name].copy() for name in ("pulls", "rewards")}
                np.add.at(sums["pulls"], rows["arms"], 1)
                np.add.at(sums["rewards"], rows["arms"], policy._mapped_rewards(rows["rewards"]))
                after = [
                    LaneState({name: count + self.length for name, count in counts.items()}, arrays | sums, window)
                ]
            yield Stretch(before, rows, after)
            before = after

    @np.errstate(all="ignore")
    def _go_the_same(self, start: Start, stretches: list[Stretch]) -> bool:
        rows = {name: _side_by_side([each.rows[name] for each in stretches]) for name in stretches[-1].rows}
        arms, rewards, own = rows["arms"], rows["rewards"], np.arange(self.policy.nbArms)
        favourite = np.bincount(arms.ravel()).argmax()
        swapped = (2 * favourite + 1 - own) % len(own)  # the arm that a stranger has in each one's place
        strangers_pay = np.where(swapped == favourite, rewards.max(), rewards.min())
        orders, count = (swapped, own, swapped), len(stretches)
        policy = start(_Replay(rows, count))
        policy._run.choices = self.done
        restore(policy, [each.before for each in stretches], orders)
        ends = defaultdict(list)
        for place, stretch in enumerate(stretches):
            ends[stretch.steps - 1].append(place)
        chosen = np.empty((len(arms), COPIES, count), int)
        for step, paid in enumerate(rewards):
            choice = policy._decide(*(_shown(rows, name, step, orders) for name in ("contexts", "available")))
            policy._run.choices += 1
            chosen[step].flat, reward = choice.arm, strangers_pay[choice.arm]
            reward[count:-count] = paid
            policy._update(choice, reward)
            for place in ends.get(step, ()):
                if not np.array_equal(chosen[: step + 1, 1, place], arms[: step + 1, place]):
                    return False
                if (after := stretches[place].after) and not matches(policy, count + place, after):
                    return False
        return np.array_equal(chosen[:, 0], chosen[:, 2]) and agree(policy, np.s_[:count], np.s_[-count:])


class _LoggedTape(Tape):
    """Keeps some lanes' draws."""

    def __init__(self, seeds: Seeds, distribution: str, shape: tuple[int, ...], lanes: list[int]) -> None:
        super().__init__(seeds, distribution, shape)
        self.lanes, self.log = lanes, [self.ahead[:, lanes]]

    def draw(self, steps: int) -> Array:
        drawn = super().draw(steps)
        self.log.append(drawn[:, self.lanes])
        return drawn

    def spent(self) -> Array:
        """Those that were used since the last call."""
        drawn = np.concatenate(self.log)
        used = len(drawn) - (len(self.ahead) - self.used)
        self.log = [drawn[used:]]
        return drawn[:used].copy()


class _Replay(LaneStream):
    """Gives each stretch, and its strangers, the numbers that it had."""

    def __init__(self, rows: Rows, stretches: int) -> None:
        super().__init__(Seeds(0, np.zeros(COPIES * stretches, dtype=int)))
        self.rows = {name: iter(values) for name, values in rows.items()}

    def _draw(self, distribution: str, shape: tuple[int, ...]) -> Array:
        return np.asfortranarray(np.concatenate([next(self.rows[distribution, shape])] * COPIES))


def _shown(rows: Rows, name: str, step: int, orders: Sequence[Array]) -> Array | None:
    if name not in rows:
        return None
    values = rows[name][step]
    shared = name == "contexts" and values.ndim == 2
    return np.concatenate([values if shared else values[:, order] for order in orders])


def _side_by_side(columns: Sequence[Array]) -> Array:
    """As (steps, stretches, ...). The shorter ones start over."""
    steps = max(map(len, columns))
    return np.stack([each if len(each) == steps else np.resize(each, (steps, *each.shape[1:])) for each in columns], 1)
