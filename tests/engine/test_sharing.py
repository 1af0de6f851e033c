"""The memory through which workers get a run's rows."""

import tempfile

import numpy as np

from ensemble_core.engine.running.sharing import Block, Receiver, new_line


def test_a_value_arrives_whole_and_a_workers_write_reaches_nobody_else(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    x = np.random.default_rng(0).normal(size=(101, 7))
    value = {"odd": np.arange(3, dtype=np.int8), "x": x, "columns": x.T, "every other": x[::2], "none": x[:0]}
    block = Block(value)
    for _ in range(2):
        receiver = Receiver()
        ours, receiver.line = new_line()
        received = receiver.receive(block.send(ours))
        np.testing.assert_equal(received, value)
        assert received["x"].flags.aligned and receiver.receive(block.send(ours)) is received
        received["x"][:] = 0
    assert not list(tmp_path.iterdir())
