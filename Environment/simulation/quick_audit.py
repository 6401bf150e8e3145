"""The audit with steps as lanes. It can only clear a policy; one that it does not clear gets the full audit.

The run of the last lane is cut into stretches. A new policy object plays them all at once, each from the state at its
start, with the same contexts, random numbers and rewards. Its neighbours are the other stretches, and strangers who
like another arm. If each makes the same choices and ends in the same state, no other lane has had a say in them.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from Policies import BasePolicy, IndexPolicy
from Policies.core.protocol import Driven
from Policies.core.snapshots import Learnt, Snapshot, matches, restore, snapshot
from Policies.core.streams import LaneStream, Seeds, Tape
from Policies.core.types import Array

from ..problems.block import Block

STRETCHES = 256  # about so many are played at once,
MOST_FLOATS = 2**20  # unless they hold more numbers than this
COPIES = 3  # of each stretch. The outer ones are strangers, who so have the majority, the first lane and the last.
# A row per step of the arms, the rewards and what was shown; and a row per draw, by its distribution and shape.
Rows = dict[str | tuple[str, tuple[int, ...]], Array]


class Stretch(NamedTuple):
    """Some consecutive steps of one lane."""

    before: Snapshot
    rows: Rows
    after: Snapshot

    @property
    def steps(self) -> int:
        return len(self.rows["arms"])


class QuickAudit:
    """Follows a policy's run. `start` gives a new one in the lanes of a stream. A lane holds `floats` numbers."""

    def __init__(self, policy: Driven, start: Callable[[LaneStream], Driven], horizon: int, floats: int) -> None:
        self.policy, self.start, self.floats = policy, start, floats
        self.stream = cast(LaneStream, policy.stream)
        self.stream.new_tape = _LoggedTape
        self.length = min(max(128, horizon // STRETCHES), 1024)  # the steps of a stretch, at most
        shortcut = policy._shortcut if isinstance(policy, IndexPolicy) else None
        self.following = not (shortcut and shortcut.replaces_formula)  # with that one, no code of the user's runs
        self.holds, self.done = True, 0  # whether all has gone the same so far, and for how many steps
        self.state: Snapshot = []
        self.blocks: list[Rows] = []  # since that state
        self.stretches: list[Stretch] = []

    @property
    def longest_block(self) -> int:
        """In steps × lanes. The state can be seen only between blocks, unless it is a sum of the rewards."""
        only_adds = isinstance(self.policy, BasePolicy) and self.policy._only_adds
        return sys.maxsize if only_adds or not self.following else self.length * self.policy.lanes[0]

    def begin(self, block: Block) -> None:
        """The block comes next."""
        if block.contexts is not None and 8 * block.contexts[0, 0].size * self.length > MOST_FLOATS:
            self.following = self.holds = False  # beside such lanes the full audit costs little
        # The first block is played alone, since policies begin in ways of their own.
        if not self.done or sum(len(rows["arms"]) for rows in self.blocks) + block.steps > self.length:
            self._cut(play=not self.done)

    def played(self, block: Block, arms: Array, rewards: Array) -> None:
        """These were its arms and rewards."""
        if self.following:
            rows = {"arms": arms, "rewards": rewards, "contexts": block.contexts, "available": block.available}
            self.blocks.append({name: each[:, -1].copy() for name, each in rows.items() if each is not None})

    def passed(self) -> bool:
        """The run is over. Whether all of it has gone the same."""
        self._cut(play=True)
        return self.holds

    def _cut(self, play: bool) -> None:
        rows: Rows = {key: tape.spent() for key, tape in self.stream.tapes.items() if isinstance(tape, _LoggedTape)}
        if not self.following:
            return
        try:
            before, self.state, blocks, self.blocks = self.state, snapshot(self.policy), self.blocks, []
            if blocks:
                rows |= {name: np.concatenate([each[name] for each in blocks]) for name in blocks[0]}
                self.stretches += self._parts(Stretch(before, rows, self.state))
                count, floats = len(self.stretches), self.floats + sum(map(np.size, self.stretches[0].rows.values()))
                if play or count >= STRETCHES or count * floats > MOST_FLOATS:
                    self.following = self.holds = self._go_the_same(self.stretches)
                    self.done, self.stretches = self.done + sum(each.steps for each in self.stretches), []
        except Exception:  # it needs one t for all lanes, say; a real fault will show in the run or the full audit
            self.following = self.holds = False

    def _parts(self, stretch: Stretch) -> Iterator[Stretch]:
        """Stretches of the right length. The states between them are sums, and are put to the test like any other."""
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
                after = [Learnt({name: count + self.length for name, count in counts.items()}, arrays | sums, window)]
            yield Stretch(before, rows, after)
            before = after

    @np.errstate(all="ignore")
    def _go_the_same(self, stretches: list[Stretch]) -> bool:
        rows = {name: _side_by_side([each.rows[name] for each in stretches]) for name in stretches[-1].rows}
        arms, rewards, own = rows["arms"], rows["rewards"], np.arange(self.policy.nbArms)
        favourite = np.bincount(arms.ravel()).argmax()
        swapped = (2 * favourite + 1 - own) % len(own)  # the arm that a stranger has in each one's place
        strangers_pay = np.where(swapped == favourite, rewards.max(), rewards.min())
        orders, count = (swapped, own, swapped), len(stretches)
        policy = self.start(_Replay(rows, count))
        policy._run.choices = self.done
        restore(policy, [each.before for each in stretches], orders)
        ends = defaultdict(list)
        for lane, stretch in enumerate(stretches):
            ends[stretch.steps - 1].append(lane)
        chosen = np.empty_like(arms)
        for step, paid in enumerate(rewards):
            choice = policy._decide(*(_shown(rows, name, step, orders) for name in ("contexts", "available")))
            policy._run.choices += 1
            chosen[step], reward = np.asarray(choice.arm)[count:-count], strangers_pay[choice.arm]
            reward[count:-count] = paid
            policy._update(choice, reward)
            for lane in ends.get(step, ()):
                same_choices = np.array_equal(chosen[: step + 1, lane], arms[: step + 1, lane])
                if not (same_choices and matches(policy, count + lane, stretches[lane].after)):
                    return False
        return True


class _LoggedTape(Tape):
    """Keeps the last lane's draws."""

    def __init__(self, seeds: Seeds, distribution: str, shape: tuple[int, ...]) -> None:
        super().__init__(seeds, distribution, shape)
        self.log = [self.ahead[:, -1]]

    def draw(self, steps: int) -> Array:
        drawn = super().draw(steps)
        self.log.append(drawn[:, -1].copy())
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
