"""A folder of episodes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from labkit._arguments import as_count
from labkit._notices import counted
from labkit.datasets._episode import Episode, as_path
from labkit.datasets._manifest import Entry, Manifest, path_of
from labkit.datasets._windows import Offsets, Windows
from labkit.errors import InputError


class Dataset:
    """The finished episodes in a folder, in the order of their seeds: `dataset[0]` is the first.

    Args:
        path: the folder that `record` or a `Recorder` wrote, with its manifest.json.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = as_path(path, "A dataset")
        self._manifest = Manifest.load(self.path)
        self._manifest.episodes.sort(key=lambda entry: entry.seed)

    @property
    def manifest(self) -> dict[str, Any]:
        """A copy of what manifest.json holds."""
        return self._manifest.model_dump()

    @property
    def seeds(self) -> list[int]:
        """The seeds of the finished episodes, in rising order."""
        return [entry.seed for entry in self._manifest.episodes]

    def __len__(self) -> int:
        return len(self._manifest.episodes)

    def __getitem__(self, index: int) -> Episode:
        self._entries(None)
        index = as_count(index, "An episode's place in the dataset", least=-len(self), most=len(self) - 1)
        return Episode(path_of(self.path, self._manifest.episodes[index].seed))

    def __iter__(self) -> Iterator[Episode]:
        return (Episode(path_of(self.path, seed)) for seed in self.seeds)

    def windows(self, streams: Mapping[str, Offsets], *, seeds: Iterable[int] | None = None) -> Windows:
        """Samples to train on, one for each frame of each episode, which PyTorch's `DataLoader` takes as they are.

        >>> samples = dataset.windows({"cameras/wrist/rgb": [-1, 0], "state/qpos": 0, "action": range(8)})
        >>> torch.utils.data.DataLoader(samples, batch_size=32, shuffle=True, num_workers=4)

        A window never crosses into another episode. Past its episode's ends it repeats the first or the last
        frame, and a sample's "NAME/is_pad" is true there. A sample also has its "seed" and its "frame".

        Args:
            streams: for each stream, the frames to take, counted from the sample's own. A list adds an axis
                to the stream's shape, and a single number does not.
            seeds: those of the episodes to use. By default, all. Split training from test data with this,
                since neighbouring frames are nearly the same.
        """
        return Windows(self.path, self._entries(seeds), streams)

    def __repr__(self) -> str:
        entries = self._manifest.episodes
        judged = [entry.outcome["success"] for entry in entries if "success" in entry.outcome]
        succeeded = f", {sum(map(bool, judged))} successful" if judged else ""
        return (
            f"Dataset({counted(len(self), 'episode')} of {self._manifest.settings.get('scene')}{succeeded})"
        )

    def _entries(self, seeds: Iterable[int] | None) -> list[Entry]:
        """Those of `seeds`, or all."""
        by_seed = {entry.seed: entry for entry in self._manifest.episodes}
        if not by_seed:
            raise InputError(
                f"{self.path} has no finished episode. Repeat the command that was recording it."
            )
        if not isinstance(seeds, Iterable | None):
            raise InputError(f"seeds must be a list of the episodes' seeds, not {seeds!r}.")
        chosen = []
        for seed in by_seed if seeds is None else seeds:
            if as_count(seed, "A seed", least=0) not in by_seed:
                raise InputError(
                    f"{self.path} has no episode with seed {seed}. Its seeds go from {min(by_seed)} to {max(by_seed)}."
                )
            chosen.append(seed)
        return [by_seed[seed] for seed in sorted(set(chosen))]


DatasetLike = Dataset | str | os.PathLike[str]


def as_dataset(value: DatasetLike) -> Dataset:
    """As it is on disk now."""
    return Dataset(value.path if isinstance(value, Dataset) else value)
