"""Processes that simulate scans for as long as training takes. They do without torch."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.queues import Queue
from threading import Thread

import numpy as np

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
    workers = [
        context.Process(target=_simulate, args=(simulator, seeds[n::jobs], samples), daemon=True) for n in range(jobs)
    ]
    for worker in workers:
        worker.start()
    try:
        yield samples
    finally:
        for worker in workers:
            worker.kill()


def _simulate(simulator: Simulator, seeds: range, samples: Queue) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    for seed in seeds:
        try:
            if (scan := simulator.scan(seed)).scene.elements:
                samples.put(sample_of(scan))
        except Exception:  # one freak room is not worth a run
            logging.exception("seed %d is left out", seed)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
