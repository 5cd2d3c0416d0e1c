"""How the rows of a task are shared out."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sutra.arrays import count_of, rows_of, stacked
from sutra.runs.workers import Workers, gaps, in_order
from sutra.tasks import Done, Task
from tests.helpers import model


class Costed(Task):
    """Its rows take the seconds that they hold, on a clock of its own."""

    def __call__(self, table, patience):
        spent = np.cumsum(table["seconds"])
        rows = min(int(np.searchsorted(spent, patience, "right")) + 1, len(spent))
        return Done({"row": table["row"][:rows]}, rows, spent[rows - 1])


def shares_of(seconds, workers):
    table = {"row": np.arange(len(seconds)), "seconds": seconds}
    with Workers(workers) as pool:
        found = dict(filter(None, pool.as_finished(Costed(None, 1, 1), table, [(0, len(seconds))])))
    assert (in_order(found)["row"] == table["row"]).all()
    return np.array([seconds[first:end].sum() for first, end in sorted(found)])


@pytest.mark.parametrize("each", [3e-5, 1e-3, 0.03])
def test_shares_are_long_enough_for_one_process_to_feed_200_workers(each):
    lengths = shares_of(np.full(round(100 / each), each), 200)
    assert np.median(lengths[400:]) >= 0.05  # after the first, by which the cost is learnt
    assert lengths[-1] < 0.1


def test_a_worker_hands_back_points_that_turn_out_to_be_dear():
    assert shares_of(np.r_[np.full(5000, 1e-5), np.full(100, 10.0)], 2).max() < 11


def test_patience_ends_between_chunks():
    done = Task.in_chunks(dict, 3)({"x": np.arange(10)}, patience=-1)
    assert (done.rows, done.found["x"].tolist()) == (3, [0, 1, 2])


@given(st.integers(0, 300), st.integers(1, 40), st.integers(1, 9))
def test_a_function_meets_the_same_chunks_with_any_workers(count, chunk, workers):
    task = Task.in_chunks(lambda piece: {"size": np.array([len(piece["x"])])}, chunk)
    with Workers(workers) as pool:
        sizes = pool.map(task, {"x": np.arange(count)})["size"].tolist()
    assert sizes == [min(chunk, count - i) for i in range(0, max(count, 1), chunk)]


@pytest.mark.parametrize("name", ["cmssm", "gut", "pmssm", "hw", "cosine", "hilltop-quartic"])
def test_a_built_in_model_gives_the_same_bits_however_its_points_are_shared_out(name):
    own, rng = model(name), np.random.default_rng(0)

    def in_random_shares(task, table):
        ends = [0, *np.unique(rng.integers(1, count_of(table), 60)), count_of(table)]
        return stacked([task(rows_of(table, slice(*x))).found for x in pairwise(ends)])

    points = own.space.decode(rng.random((300, len(own.space.axes))))
    np.testing.assert_equal(
        vars(own.evaluate(points, in_random_shares)), vars(own.evaluate(points))
    )


def test_a_resumed_call_does_only_the_missing_rows():
    assert gaps(10, [(6, 8), (0, 2), (2, 3)]) == [(3, 6), (8, 10)]
    assert gaps(10, [(0, 10)]) == gaps(0, [(0, 0)]) == []
    assert gaps(0, []) == [(0, 0)]
