"""Running many searches side by side, so that they share each batch of evaluations."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sutra.arrays import spans_of
from sutra.runs.run import Run
from sutra.search.local.landscape import OutOfBudget, Request, Sample, Search
from sutra.studies.minimising.problem import Problem

_RESERVE = 3  # points for each search, to get back to the allowed side when the budget ends


class Finished(NamedTuple):
    result: Any  # None if the budget ended before it had one
    first_value: float  # at the first point that it asked for
    cost: int  # in evaluations, about
    evaluations: int  # the run's, at its end


def _answers(run: Run, problem: Problem, requests: list[Request]) -> list[Sample]:
    points = np.concatenate([request.points for request in requests])
    spans = spans_of(len(request.points) for request in requests)
    known, details = np.full(points.shape, np.nan), np.full((len(points), problem.width), np.nan)
    for rows, (_, around) in zip(spans, requests, strict=True):
        if around is not None:
            known[rows], details[rows] = around.points, around.details
    sample = problem.sample(run, points, known, details)
    return [sample.take(rows) for rows in spans]


def _cost(problem: Problem, request: Request) -> int:
    if request.around is None or len(problem.sides) == 1 or len(request.points) == 1:
        return len(request.points) * len(problem.sides)
    moved = request.points != request.around.points
    return sum(int(moved[:, span].any(axis=1).sum()) for span in problem.spans)


def side_by_side(
    run: Run, searches: Sequence[tuple[Problem, Search[Any]]], budget: float
) -> tuple[list[Finished], int]:
    """How each search ended, and the number of requests and batches. The first are served first."""
    limit, work = run.evaluations + budget, 0
    costs, firsts = [0] * len(searches), [np.nan] * len(searches)
    finished: dict[int, Finished] = {}
    # overflow and NaN are part of searching, and each search looks out for them
    with np.errstate(all="ignore"):
        requests = {i: next(search) for i, (_, search) in enumerate(searches)}
        while requests:
            left, asked = limit - run.evaluations, dict[Problem, list[int]]()
            for i, request in requests.items():
                problem, is_large = searches[i][0], len(request.points) > 1
                cost = _cost(problem, request)
                if cost + is_large * _RESERVE * len(problem.sides) * len(requests) <= left:
                    asked.setdefault(problem, []).append(i)
                    left, costs[i] = left - cost, costs[i] + cost
            answers: dict[int, Sample] = {}
            for problem, own in asked.items():
                found = _answers(run, problem, [requests[i] for i in own])
                answers |= zip(own, found, strict=True)
            work += len(requests) + 3
            for i in list(requests):
                search, answer = searches[i][1], answers.get(i)
                if answer and costs[i] == len(searches[i][0].sides):
                    firsts[i] = answer.value[0]
                try:
                    requests[i] = search.send(answer) if answer else search.throw(OutOfBudget())
                except (StopIteration, OutOfBudget) as stop:
                    result = getattr(stop, "value", None)
                    finished[i] = Finished(result, firsts[i], costs[i], run.evaluations)
                    del requests[i]
    return [finished[i] for i in range(len(searches))], work
