"""The learned part: a small network that turns a grasp's features into its chance of lifting the object."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydantic

from labkit._arguments import Array
from labkit._files import write_whole
from labkit._folders import bundled_course
from labkit._saved import saved_run
from labkit.errors import InputError

_FORMAT = 1
#: Several small networks are fitted, and their outputs averaged. One alone has quirks that a search would find.
_NETWORKS = 6
_UNITS = 10
_WEIGHT_DECAY = 50.0


class _ScorerFile(pydantic.BaseModel):
    notes: tuple[str, ...] = ()
    weights: dict[str, list[pydantic.FiniteFloat]] = pydantic.Field(min_length=1)
    biases: list[pydantic.FiniteFloat]
    output_weights: list[pydantic.FiniteFloat]
    output_bias: pydantic.FiniteFloat


@dataclass(frozen=True, eq=False)
class Scorer:
    """A network with one hidden layer of H units. `weights` (F, H) has a row for each of the features `names`."""

    names: tuple[str, ...]
    weights: Array
    biases: Array
    output_weights: Array
    output_bias: float

    def chance(self, features: Mapping[str, Array]) -> Array:
        """(K,), from 0 to 1."""
        unknown = set(self.names) - set(features)
        if unknown:
            raise InputError(f"This scorer needs the feature {min(unknown)!r}. Run `labkit bin train` again.")
        inputs = np.column_stack([features[name] for name in self.names])
        hidden = np.maximum(0, inputs @ self.weights + self.biases)
        log_odds = hidden @ self.output_weights + self.output_bias
        return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))

    @classmethod
    def fitted(cls, features: Mapping[str, Array], lifted: Array) -> Scorer:
        """The network that best tells which of N tried grasps `lifted` (N,) their object."""
        import warnings

        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        inputs = np.column_stack(list(features.values()))
        mean = inputs.mean(axis=0)
        spread = inputs.std(axis=0) + 1e-9
        networks = []
        for seed in range(_NETWORKS):
            network = MLPClassifier(
                [_UNITS], solver="lbfgs", alpha=_WEIGHT_DECAY, max_iter=150, random_state=seed
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it is stopped early
                networks.append(network.fit((inputs - mean) / spread, lifted))

        # Side by side, they are one wider network. The scaling of the inputs goes into its weights.
        weights = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
        biases = np.hstack([network.intercepts_[0] for network in networks]) - mean @ weights
        output_weights = np.vstack([network.coefs_[1] for network in networks]).ravel() / _NETWORKS
        output_bias = float(np.mean([network.intercepts_[1] for network in networks]))
        return cls(tuple(features), weights, biases, output_weights, output_bias)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Scorer:
        """A file that `save` wrote. By default, the one that comes with labkit."""
        path = bundled_course() / "models" / "results" / "grasp_scorer.json" if path is None else path
        place = {"kind": "grasp scorer", "file": "scorer.json", "subfolder": ""}
        with saved_run(path, **place, version=_FORMAT, fix="Make one with `labkit bin train`.") as content:
            saved = _ScorerFile.model_validate(content)
            if len({len(row) for row in (*saved.weights.values(), saved.biases, saved.output_weights)}) > 1:
                raise InputError("its lists differ in length")
        weights = np.array(list(saved.weights.values()))
        return cls(
            tuple(saved.weights),
            weights,
            np.array(saved.biases),
            np.array(saved.output_weights),
            saved.output_bias,
        )

    def save(self, path: Path, notes: Sequence[str]) -> None:
        """Write a JSON file, with the `notes` on how it was made."""
        rows = ",\n".join(
            f"  {json.dumps(name)}: {_text(row)}" for name, row in zip(self.names, self.weights, strict=True)
        )
        lines = [
            f'{{\n "format": {_FORMAT},',
            f' "notes": {json.dumps(list(notes))},',
            f' "weights": {{\n{rows}\n }},',
            f' "biases": {_text(self.biases)},',
            f' "output_weights": {_text(self.output_weights)},',
            f' "output_bias": {self.output_bias:.5g}\n}}\n',
        ]
        write_whole(path, "\n".join(lines))


def _text(numbers: Array) -> str:
    return "[" + ", ".join(f"{number:.5g}" for number in numbers) + "]"
