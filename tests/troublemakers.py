"""Methods that misbehave, in a module that workers can import."""

import os
import time

import numpy as np
from threadpoolctl import threadpool_info

from ensemble_core.methods.model import Constant
from ensemble_core.methods.spec import Cost, Spec


def raises(method, training):
    return 1 / 0


def dies(method, training):
    os._exit(9)


def hangs(method, training):
    time.sleep(600)


def dawdles(method, training):
    time.sleep(0.4)
    return Constant(training.targets[0])


def hoards(method, training):
    hoard = np.ones(80_000_000)
    time.sleep(600)
    return hoard


def counts_threads(method, training):
    raise RuntimeError(f"threads: { {pool['num_threads'] for pool in threadpool_info()} }")


RAISES, DIES = (Spec(fit.__name__, fit.__name__, "", fit) for fit in (raises, dies))
HANGS, DAWDLES, HOARDS, COUNTS_THREADS = (
    Spec(fit.__name__, fit.__name__, "", fit, cost=Cost(1)) for fit in (hangs, dawdles, hoards, counts_threads)
)
