"""One player of several, and how any policy is told of a collision."""

import numpy as np

from ..adapters.public_methods import Adapter, unwrapped
from ..BasePolicy import BasePolicy
from ..core.lanes import where
from ..core.state import View
from ..core.types import LaneArm, LaneMask, LaneValue


class BasePlayer(BasePolicy):
    """A player that is written for lanes. In `learn`, `collided` marks the lanes in which it has just collided.

    There `reward` is what the collision model shows, though nothing was earned. `pulls` and `rewards` include it.

    >>> class Dodger(BasePlayer):
    ...     vectorized = True
    ...     def learn(self, arm, reward):
    ...         print(self.collided)
    >>> Dodger(3).handleCollision(0, 1.0)
    True
    """

    vectorized = True
    collided: View[LaneMask] = View()
    _collided: LaneMask = np.False_  # not Python's, whose ~ is -1

    def handleCollision(self, arm: int, reward: float) -> None:
        """Learn that the player collided on `arm`, which drew `reward`. It takes the place of `getReward`."""
        self._hear(arm, reward, np.True_)

    def _hear(self, arm: LaneArm, reward: LaneValue, collided: LaneMask) -> None:
        self._collided = collided
        try:
            self._desk.reward(self, arm, reward, None, None)
        finally:
            del self._collided


def tell(player: BasePolicy, arm: LaneArm, draw: LaneValue, collided: LaneMask, shows_draw: bool = True) -> None:
    """Hand a step's outcome to any policy. One that knows nothing of collisions learns the least reward from them."""
    handles = hasattr(player, "handleCollision")
    if not (handles and shows_draw):
        draw = where(collided, float(getattr(player, "lower", 0)), draw)
    if handles and isinstance(collided, np.ndarray):
        player._hear(arm, draw, collided)  # type: ignore[attr-defined]
    elif handles and collided:
        if isinstance(player, Adapter) and player._children and (lent := player._desk.lent) and lent[0]:
            player._children[0]._desk.lent = lent[0].parts[0], lent[0]  # its handleCollision may call its base class
        player.handleCollision(arm, draw)  # type: ignore[attr-defined]
    else:
        player.getReward(arm, draw)


def collision_obstacle(player: object) -> str | None:
    """Why it cannot be told of collisions in some lanes only, or None."""
    own = unwrapped(player)
    method = getattr(type(own), "handleCollision", None)
    if method is None or (method is BasePlayer.handleCollision and own is player):
        return None
    return f"{type(own).__name__} hears of collisions one at a time; for lanes, read collided in a BasePlayer's learn"
