"""What stands behind the public `choice` and `getReward`: it checks their input, and pairs rewards with choices."""

import copy
from collections import defaultdict, deque
from collections.abc import Hashable
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from Arms.checks import InputError, finite_array, is_sequence, number, shown, whole

from ..core.choice import Choice
from ..core.lanes import both
from ..core.types import Array, LaneArm, LaneMask

if TYPE_CHECKING:
    from ..core.protocol import Driven

REMEMBERED_DRAWS = 1000  # per arm of a plain object without contexts, whose rewards may never come
REMEMBERED_STEPS = 100_000  # of one with contexts. A reward that comes later still counts, as a logged round.
CHECK_EVERY = 128  # steps, in lanes


class Desk:
    """The public side of a policy. A subclass decides who keeps a choice until its reward comes."""

    latest: Choice | None = None  # unless it is settled, withdrawn or taken by a parent
    lent: tuple[Choice | None, Choice] | None = None  # while a parent learns: the child's choice, and the parent's

    def choice(
        self, policy: "Driven", contexts: ArrayLike | None, available: ArrayLike | None, where: LaneMask | None
    ) -> LaneArm:
        """Check what the policy is shown, have it decide, and keep the choice."""
        if contexts is not None or available is not None or policy.contextual:
            contexts, available = checked_view(policy, contexts, available)
        if self.latest:
            self.clear(policy)
        choice = policy._decide(contexts, available)  # type: ignore[arg-type]
        choice.where = where
        self.keep(policy, choice)
        return choice.arm if choice.cell is not None or policy.lanes else np.array(choice.arm)

    def reward(
        self, policy: "Driven", arm: ArrayLike, reward: ArrayLike, x: ArrayLike | None, where: LaneMask | None
    ) -> None:
        """Check the feedback, find its choice, and have the policy learn."""
        raise NotImplementedError

    def clear(self, policy: "Driven") -> None:
        """Make way for a new choice."""

    def keep(self, policy: "Driven", choice: Choice) -> None:
        """Take a new choice, whose reward is out."""
        raise NotImplementedError

    def cancel(self, policy: "Driven") -> None:
        """Withdraw the latest choice."""
        raise NotImplementedError


class Loan(Desk):
    """The desk of a child. Its parent takes each choice, and lends it back when the reward has come."""

    def keep(self, policy: "Driven", choice: Choice) -> None:
        if choice.trusts is not None:
            choice.trusts = choice.trusts.copy("F")  # it may be the policy's own array, and may be needed much later
        self.latest = choice

    def cancel(self, policy: "Driven") -> None:
        self.latest = None

    def reward(
        self, policy: "Driven", arm: ArrayLike, reward: ArrayLike, x: ArrayLike | None, where: LaneMask | None
    ) -> None:
        own, parents = self.lent or (None, None)
        choice = own or Choice(parents.step if parents else policy._run.choices)
        if own is None:
            choice.x, choice.steps = (parents.x, parents.steps) if parents else (None, None)
        if not policy.lanes:
            arm, reward, x = _checked_feedback(policy, arm, reward, x)
        else:
            reward = np.array(reward)  # it may change its own copy, but not its parent's or a sibling's
            if policy._run.choices % CHECK_EVERY == 1:
                policy._check_rewards(reward.min(), reward.max())
        if own is None or arm is not own.arm:
            if own and parents and arm is parents.arm and own.trusts is None and not policy.contextual:
                own.arm, own.cell = arm, parents.cell
            else:
                policy._aim(choice, arm)  # type: ignore[arg-type]
        if x is not None:
            choice = copy.copy(choice)
            choice.x = x  # type: ignore[assignment]
        policy._update(choice, reward, policy._where if where is None else both(policy._where, where))  # type: ignore[arg-type]


class Pending(Desk):
    """The desk of a plain object that its user drives. It owns the choices whose rewards are out.

    A reward finds the latest choice of its arm. With contexts it finds the oldest of its arm and features, and without
    its features the very latest. A reward that finds none counts as a logged round.
    """

    def __init__(self) -> None:
        self.logged = 0  # rounds that found no choice
        self.swept = 0  # the step at which it last gave up on old choices
        self.filed = False  # whether it is among the waiting ones yet
        self.waiting: dict[Hashable, deque[Choice]] = defaultdict(deque)  # a set waits as one choice per arm

    def clear(self, policy: "Driven") -> None:
        latest = self.latest
        if latest is None or self.filed:
            return
        if not latest.played:
            policy._play(latest)
        policy._await(latest)
        self.filed = True
        for row in _rows_of(latest):
            queue = self.waiting[_key(policy, row.arm, row.x)]
            queue.append(row)
            if len(queue) > REMEMBERED_DRAWS and not policy.contextual:
                queue.popleft()
        if policy.contextual and latest.step >= self.swept + REMEMBERED_STEPS // 10:
            self._give_up(latest.step)

    def _give_up(self, step: int) -> None:
        """Stop waiting for rewards that are long overdue."""
        self.swept = step
        for key, queue in list(self.waiting.items()):
            while queue and queue[0].step < step - REMEMBERED_STEPS:
                queue.popleft()
            if not queue:
                del self.waiting[key]

    def keep(self, policy: "Driven", choice: Choice) -> None:
        self.latest, self.filed = choice, False
        policy._run.choices += 1

    def cancel(self, policy: "Driven") -> None:
        latest, self.latest = self.latest, None
        if latest is not None and not latest.played:
            policy._play(latest, False)
            policy._run.choices -= 1
        elif latest is not None:
            kept = [row for queue in self.waiting.values() for row in queue if row.step != latest.step]
            self._wait_only_for(policy, kept)

    def reward(
        self, policy: "Driven", arm: ArrayLike, reward: ArrayLike, x: ArrayLike | None, where: LaneMask | None
    ) -> None:
        latest, (least, most) = self.latest, policy._accepted
        # Its own arm and a float in range need no more checks.
        if not (latest and arm is latest.arm and type(reward) is float and least <= reward <= most and x is None):
            arm, reward, x = _checked_feedback(policy, arm, reward, x)
        if where is not None and not where:
            return
        if latest and type(arm) is int and latest.cell == arm and x is None and not self.waiting:
            self.latest = None
            policy._update(latest, reward)
        elif policy.contextual and x is None:
            self._settle_latest(policy, arm, reward)  # type: ignore[arg-type]
        else:
            self._settle_matching(policy, np.ravel(arm).tolist(), np.ravel(reward), x)

    def _settle_latest(self, policy: "Driven", arm: LaneArm, reward: Array) -> None:
        latest = self.latest
        if latest is None or latest.contexts is None:
            raise InputError("No choice is waiting for this reward; give its features too: getReward(arm, reward, x).")
        rest, (rows,) = None, policy._arm_shape(latest.contexts)
        if (arm if type(arm) is int else np.max(arm, initial=0)) >= rows:
            raise InputError(f"arm is {shown(arm)}, but the latest choice had {rows} rows; give one of those, or x.")
        if latest.cell is None:
            arm, reward, chosen = np.ravel(arm), np.ravel(reward), np.ravel(latest.arm)
            if len(set(arm) & set(chosen)) < len(arm):
                raise InputError(
                    f"arm is {arm.tolist()}, but the latest choice waits for {chosen.tolist()}; give those, or x."
                )
            rest = np.setdiff1d(chosen, arm)
        self._wait_only_for(policy, [])
        self.latest, self.filed, settled = None, False, copy.copy(latest)
        policy._aim(settled, arm)
        policy._update(settled, reward)
        if rest is not None and len(rest):
            self.latest, latest.played = latest, True
            policy._aim(latest, rest)

    def _settle_matching(self, policy: "Driven", arms: list[int], rewards: Array, x: Array | None) -> None:
        features = [None] * len(arms) if x is None else list(x.reshape(len(arms), -1))
        self.clear(policy)
        rows = [self._found(policy, arm, row) for arm, row in zip(arms, features)]
        for _, members in groupby(range(len(rows)), key=lambda place: rows[place].step):
            places = list(members)
            choice = rows[places[0]]
            if not choice.played:
                policy._begin_step()
                choice.step, policy._run.choices = policy._run.choices, policy._run.choices + 1
            at = places if len(places) > 1 else places[0]
            policy._aim(choice, np.take(arms, at) if len(places) > 1 else arms[places[0]])
            choice.x = None if x is None else x.reshape(len(arms), -1)[at]
            policy._update(choice, rewards[at] if len(places) > 1 else rewards.item(places[0]))
        if not self.waiting:
            policy._await_none()

    def _found(self, policy: "Driven", arm: int, x: Array | None) -> Choice:
        key = _key(policy, arm, x)
        if key not in self.waiting:
            self.logged = self.logged + 1
            return Choice(-self.logged)
        queue = self.waiting[key]
        row = queue.popleft() if policy.contextual else queue.pop()
        if not queue:
            del self.waiting[key]
        if self.latest is not None and row.step == self.latest.step:
            rest = np.setdiff1d(self.latest.arm, arm)
            self.latest = self.latest if len(rest) else None
            if self.latest is not None:
                self.latest.arm = rest
        return row

    def _wait_only_for(self, policy: "Driven", rows: list[Choice]) -> None:
        self.waiting.clear()
        policy._await_none()
        for row in sorted(rows, key=lambda row: row.step):
            self.waiting[_key(policy, row.arm, row.x)].append(row)
            policy._await(row)


def _rows_of(choice: Choice) -> list[Choice]:
    """The choice as one per arm, without the other arms' contexts."""
    rows = []
    for place, arm in enumerate(np.ravel(choice.arm).tolist()):
        row = copy.copy(choice)
        row.arm, row.cell, row.contexts = arm, arm, None
        row.x = choice.x if choice.x is None or choice.cell is not None else choice.x[place]
        rows.append(row)
    return rows


def _key(policy: "Driven", arm: LaneArm, x: Array | None) -> Hashable:
    if x is None or not policy.contextual:
        return int(arm)
    # Features often come back in single precision. Adding zero makes -0.0 and 0.0 alike.
    with np.errstate(over="ignore", under="ignore"):
        return int(arm), (x.astype(np.float32) + 0).tobytes()


def checked_view(
    policy: "Driven", contexts: ArrayLike | None, available: ArrayLike | None
) -> tuple[Array | None, Array | None]:
    """The contexts and the mask of a choice, as arrays. Those of lanes come from our own code."""
    if policy.lanes:
        return contexts, available  # type: ignore[return-value]
    rows = None if contexts is None and not policy.contextual else policy._checked_contexts(contexts)
    if available is None:
        return rows, None
    mask, (arms,) = np.array(available), policy._arm_shape(rows)
    if mask.shape != (arms,) or mask.dtype != bool or not mask.any():
        raise InputError(f"available is {shown(available)}; give {arms} booleans, of which at least one is True.")
    return rows, mask


def _checked_feedback(
    policy: "Driven", arm: ArrayLike, reward: ArrayLike, x: ArrayLike | None
) -> tuple[LaneArm, float | Array, Array | None]:
    """One arm and one reward as numbers, or several as arrays."""
    if x is None and type(arm) is int and 0 <= arm < policy.nbArms and isinstance(reward, float):
        least, most = policy._accepted
        if least <= reward <= most:
            return arm, float(reward), None
    if is_sequence(arm) and (policy.contextual or policy._plays_sets):
        arm = np.array([whole("arm", each, 0, policy._most_arms() - 1) for each in arm], dtype=np.intp)
        reward = np.array([number("reward", each) for each in (reward if is_sequence(reward) else [reward])])
        if len(arm) != len(reward):
            raise InputError(f"There are {len(arm)} arms but {len(reward)} rewards; give one reward per arm.")
        low, high = (reward.min(), reward.max()) if len(reward) else (np.inf, -np.inf)
    else:
        arm = whole("arm", arm, 0, policy._most_arms() - 1)
        reward = low = high = number("reward", reward)
    policy._check_rewards(low, high)
    if x is None or not policy.contextual:
        return arm, reward, None
    features, count = finite_array("x", x), np.size(arm)
    policy._check_features(features.shape, count)
    d = features.shape[-1]
    return arm, reward, np.broadcast_to(features, (count, d)).reshape(*np.shape(arm), d)
