"""A progress bar on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ensemble_core.engine.running.pool import Watch
from ensemble_core.engine.running.work import Progress
from ensemble_core.wording import duration


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Watch]:
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}{postfix}", leave=False, disable=quiet) as bar:

        def watch(progress: Progress) -> None:
            left = f", about {duration(max(progress.seconds_left, 1))} left" if progress.seconds_left else ""
            bar.set_postfix_str(f"{progress.done} of {progress.total} {progress.noun}{left}", refresh=False)
            bar.update(max(100 * progress.fraction - bar.n, 0))

        yield watch
