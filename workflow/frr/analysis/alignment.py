"""Tables of how one kind of concept aligns across namings, at one layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from frr.analysis import cross_puzzle, geometry
from frr.analysis.cross_puzzle import Folds, Grams, among, gram_matrices, has_vectors
from frr.analysis.geometry import Array

Row = dict[str, Any]
_MEASURES = (
    *("leave_one_out", "pairwise", "different", "clean", "p_permutation"),
    *("inclusive", "paper_pairwise", "chance"),
)


@dataclass(frozen=True)
class Trajectories:
    """Centred vectors over time. A (timestamp, naming) that lacks any concept is all NaN."""

    timestamps: Sequence[int]
    namings: Sequence[str]
    concepts: Sequence[str]
    obfuscated: Array
    """[timestamp, naming, concept, width]"""
    clean: Array
    """[timestamp, concept, width]"""

    def at(self, timestamp: int) -> tuple[Array, Array]:
        index = self.timestamps.index(timestamp)
        return self.obfuscated[index], self.clean[index]


def present(vectors: Array) -> Any:
    """Which of [..., concept, width] have every concept."""
    return ~np.isnan(vectors[..., 0]).any(axis=-1)


def _summary(same: Array, different: Array) -> Row:
    """Means over namings, with their standard errors."""
    row: Row = {"namings": int(np.isfinite(same).sum())}
    for name, values in (
        ("same", same[np.isfinite(same)]),
        ("different", different[np.isfinite(same)]),
    ):
        row[name] = values.mean() if len(values) else np.nan
        row[f"{name}_se"] = values.std(ddof=1) / len(values) ** 0.5 if len(values) > 1 else np.nan
    return row


def alignment_row(
    grams: Grams, permutations: int, rng: np.random.Generator, groups: Array | None = None
) -> Row:
    """Return every measure of alignment at one layer and timestamp. The clean naming is the last.

    `inclusive` and `paper_pairwise` are the paper's. The others compare different puzzles.
    """
    across, plain = grams
    usable, complete = (np.flatnonzero(has_vectors(gram)[:-1]) for gram in grams)
    row: Row = dict.fromkeys(_MEASURES, np.nan)
    if len(usable) > 1:
        gram = among(across, usable)
        row["leave_one_out"], row["different"] = cross_puzzle.leave_one_out(gram)
        row["pairwise"] = cross_puzzle.pairwise(gram)
        row["p_permutation"] = cross_puzzle.permutation_p(gram, permutations, rng, groups)
    if len(usable):
        row["clean"] = cross_puzzle.mean_with_last(across, usable)
    if len(complete) > 1:
        row["inclusive"] = cross_puzzle.inclusive(among(plain, complete))
        row["paper_pairwise"] = cross_puzzle.pairwise(among(plain, complete))
        # What `inclusive` gives for noise, since the mean holds the vector itself.
        row["chance"] = len(complete) ** -0.5
    row = {name: float(np.clip(value, -1, 1)) for name, value in row.items()}
    return row | {"namings": len(usable), "missing_namings": len(across) - 1 - len(usable)}


def concept_rows(gram: Array, namings: Sequence[str], concepts: Sequence[str]) -> Iterator[Row]:
    """Yield each vector's cosine with the mean of the other obfuscated namings, if there is one."""
    own = np.eye(len(namings))
    others = (1 - own) * (np.arange(len(namings)) < len(namings) - 1)
    cosines = np.einsum("ncc->nc", cross_puzzle.cosines(gram, own, others)).clip(-1, 1)
    for (row, column), cosine in np.ndenumerate(cosines):
        if not np.isnan(cosine):
            where = {"naming": namings[row], "concept": concepts[column]}
            yield {**where, "leave_one_out": round(float(cosine), 5)}


def convergence_rows(data: Trajectories, reference_timestamps: Sequence[int]) -> Iterator[Row]:
    """Figure 2, as the paper measures it: the first naming at each reference timestamp, against
    the others over time.
    """
    for reference in reference_timestamps:
        same, different = geometry.same_and_different(
            data.obfuscated[:, 1:], data.at(reference)[0][0]
        )
        for index, timestamp in enumerate(data.timestamps):
            yield {
                "reference_naming": data.namings[0],
                "reference_timestamp": reference,
                "timestamp": timestamp,
                **_summary(same[index], different[index]),
            }


def similarity_rows(now: Folds, reference: Folds) -> Iterator[Row]:
    """Figure 4: each naming at one timestamp, against the namings' mean at the reference one."""
    across, plain = gram_matrices(Folds.joined([now, reference]))
    count = len(now.counts) - 1
    every = np.eye(2 * count + 2)
    own, clean, fixed = every[:count], every[count : count + 1], every[count + 1 : -1]
    mean = fixed.sum(axis=0, keepdims=True)
    comparisons = {
        "inclusive": (plain, own, mean.repeat(count, axis=0)),
        "leave_one_out": (across, own, mean - fixed),
        "clean": (across, clean, mean),
    }
    for comparison, (gram, first, second) in comparisons.items():
        in_mean = int(has_vectors(gram)[count + 1 : -1].sum())
        # With fewer than two namings in the mean, every cosine is missing.
        cosines = cross_puzzle.cosines(gram, first, second * (in_mean > 1)).clip(-1, 1)
        chance = in_mean**-0.5 if in_mean > 1 else np.nan
        yield {
            "comparison": comparison,
            **_summary(*cross_puzzle.same_and_different(cosines)),
            "chance": chance if comparison == "inclusive" else 0.0,
        }


def pca_rows(data: Trajectories, timestamp: int, clean_name: str) -> Iterator[Row]:
    """Figure 3. The plane is fitted to the obfuscated namings, and the clean one is projected."""
    vectors, clean = data.at(timestamp)
    points = vectors[present(vectors)].reshape(-1, vectors.shape[-1])
    axes, shares = np.full((2, points.shape[1]), np.nan), np.full(2, np.nan)
    if points.any():
        axes, shares = geometry.principal_plane(points)
    for naming, coordinates in zip((*data.namings, clean_name), (*vectors, clean), strict=True):
        for concept, (first, second) in zip(data.concepts, coordinates @ axes.T, strict=True):
            yield {
                "timestamp": timestamp,
                "naming": naming,
                "concept": concept,
                "pc1": first,
                "pc2": second,
                "pc1_share": shares[0],
                "pc2_share": shares[1],
            }
