"""Processes that simulate scans for as long as training takes. They do without torch."""

import logging
import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.queues import Queue

import numpy as np

from roomwright.children import serve
from roomwright.scan.vocabulary import CATEGORIES

from .simulate import Simulated, Simulator

MOST_POINTS = 220_000

Sample = tuple[np.ndarray, np.ndarray]  # millimetres, surface and owner (N, 5); boxes and categories (E, 8)


def sample_of(scan: Simulated) -> Sample:
    rows = np.column_stack([(scan.points * 1000).round(), scan.surfaces, scan.owners]).astype(np.int16)
    boxes = [(*e.center, *e.size, e.facing, CATEGORIES.index(e.category or e.kind)) for e in scan.scene.elements]
    kept = np.random.default_rng(0).random(len(rows)) < MOST_POINTS / len(rows)
    return rows[kept], np.array(boxes, np.float32).reshape(-1, 8)


@contextmanager
def simulating(simulator: Simulator, seeds: range, jobs: int) -> Iterator[Queue]:
    """A queue that is kept full of samples."""
    context = multiprocessing.get_context("spawn")
    samples = context.Queue(2 * jobs)
    shares = [(os.getpid(), simulator, seeds[n::jobs], samples) for n in range(jobs)]
    workers = [context.Process(target=_simulate, args=share, daemon=True) for share in shares]
    for worker in workers:
        worker.start()
    try:
        yield samples
    finally:
        for worker in workers:
            worker.kill()


def _simulate(parent: int, simulator: Simulator, seeds: range, samples: Queue) -> None:
    serve(parent)
    for seed in seeds:
        try:
            if (scan := simulator.scan(seed)).scene.elements:
                samples.put(sample_of(scan))
        except Exception:  # one freak room is not worth a run
            logging.exception("seed %d is left out", seed)
