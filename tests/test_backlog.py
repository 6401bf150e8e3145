"""Counts that lanes put off must be the same whenever they are first read."""

import copy

import numpy as np
import pytest

from Policies import PerArm, Uniform
from Policies.shortcuts.backlog import ENTRIES

from .helpers import in_lanes

LANES = 100
FULL = 1 + ENTRIES // LANES


def play(policy, steps, seed=0):
    """The counts of these steps, added one by one."""
    rng, lanes = np.random.default_rng(seed), np.arange(LANES)
    pulls, rewards = np.zeros((LANES, 3), int), np.zeros((LANES, 3))
    for paid in rng.random((steps, LANES)):
        policy.getReward(arms := policy.choice(), paid)
        pulls[lanes, arms] += 1
        rewards[lanes, arms] += paid
    return pulls, rewards


@pytest.mark.parametrize("steps", [0, 1, FULL - 1, FULL, 2 * FULL + 5])
@pytest.mark.parametrize("first", ["pulls", "rewards"])
def test_a_count_is_exact_whenever_it_is_first_read(steps, first):
    policy = in_lanes(Uniform(3), LANES)
    before = dict(zip(("pulls", "rewards"), play(policy, steps)))
    assert np.array_equal(getattr(policy, first), before[first])
    pulls, rewards = play(policy, 7, seed=1)
    assert np.array_equal(policy.pulls, before["pulls"] + pulls)
    np.testing.assert_allclose(policy.rewards, before["rewards"] + rewards, rtol=1e-13)


def test_a_count_that_is_set_before_it_is_read_goes_on_from_there():
    policy = in_lanes(Uniform(3), LANES)
    _, earlier = play(policy, 9)
    policy.pulls = np.zeros((LANES, 3), int, order="F")
    pulls, rewards = play(policy, 5, seed=1)
    assert np.array_equal(policy.pulls, pulls)
    np.testing.assert_allclose(policy.rewards, earlier + rewards, rtol=1e-13)


def test_a_restart_forgets_counts_that_were_never_read():
    policy, restarted = in_lanes(Uniform(3), LANES), np.arange(LANES) < 40
    pulls, _ = play(policy, 9)
    policy.restart(restarted)
    assert np.array_equal(policy.pulls, pulls * ~restarted[:, None])


def test_reading_a_copy_leaves_the_counts_of_the_policy_alone():
    policy = in_lanes(Uniform(3), LANES)
    pulls, _ = play(policy, 9)
    copy.copy(policy).pulls[...] = -1
    assert np.array_equal(policy.pulls, pulls)


def test_a_class_that_declares_a_count_anew_gets_all_rewards():
    class Optimist(Uniform):
        vectorized = True
        rewards = PerArm(1.0)

    policy = in_lanes(Optimist(3), LANES)
    _, rewards = play(policy, 9)
    np.testing.assert_allclose(policy.rewards, 1 + rewards, rtol=1e-13)
