"""Tables of how one kind of concept aligns across namings, at one layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from frr.analysis import cross_puzzle, geometry
from frr.analysis.cross_puzzle import Folds, Grams, among, gram_matrices, has_vectors
from frr.analysis.geometry import Array

Row = dict[str, Any]
_CROSS_PUZZLE_COLUMNS = ("leave_one_out", "pairwise", "different", "clean", "p_permutation")
_PAPER_COLUMNS = ("inclusive", "paper_pairwise", "chance")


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
        """Return the obfuscated [naming, concept, width] and the clean [concept, width] vectors."""
        index = self.timestamps.index(timestamp)
        return self.obfuscated[index], self.clean[index]


def present(vectors: Array) -> Any:
    """Return a mask over the leading axes of [..., concept, width]: True if no concept is NaN."""
    return ~np.isnan(vectors[..., 0]).any(axis=-1)


def _summary(same: Array, different: Array) -> Row:
    """Return the means over namings, with their standard errors."""
    known = np.isfinite(same)
    row: Row = {"namings": int(known.sum())}
    for name, values in (("same", same[known]), ("different", different[known])):
        row[name] = values.mean() if len(values) else np.nan
        row[f"{name}_se"] = values.std(ddof=1) / len(values) ** 0.5 if len(values) > 1 else np.nan
    return row


def alignment_row(
    grams: Grams, permutations: int, rng: np.random.Generator, groups: Array | None = None
) -> Row:
    """Return every measure of alignment at one layer and timestamp.

    `inclusive` and `paper_pairwise` are the paper's measures. The others compare different puzzles.

    Args:
        grams: The Gram matrices, with the clean naming last.
        groups: A label for each concept. The permutation test shuffles only within a label.
    """
    across, plain = grams
    usable, complete = (np.flatnonzero(has_vectors(gram)[:-1]) for gram in grams)
    row: Row = dict.fromkeys(_CROSS_PUZZLE_COLUMNS + _PAPER_COLUMNS, np.nan)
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
        # `inclusive` gives this for pure noise, since the mean includes the vector itself.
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
    """Yield the rows of Figure 2, measured as in the paper.

    The first naming at each reference timestamp is compared with the other namings over time.
    """
    for reference in reference_timestamps:
        first_naming = data.obfuscated[data.timestamps.index(reference), 0]
        same, different = geometry.same_and_different(data.obfuscated[:, 1:], first_naming)
        for index, timestamp in enumerate(data.timestamps):
            yield {
                "reference_naming": data.namings[0],
                "reference_timestamp": reference,
                "timestamp": timestamp,
                **_summary(same[index], different[index]),
            }


def similarity_rows(now: Folds, reference: Folds) -> Iterator[Row]:
    """Yield the rows of Figure 4: each naming now, against the namings' mean at the reference."""
    across, plain = gram_matrices(Folds.joined([now, reference]))
    count = len(now.counts) - 1
    # The weights select from: the namings now, clean now, the reference namings, clean then.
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
            **_summary(*geometry.diagonal_and_rest(cosines)),
            "chance": chance if comparison == "inclusive" else 0.0,
        }


def pca_rows(data: Trajectories, timestamp: int, clean_name: str) -> Iterator[Row]:
    """Yield the rows of Figure 3: all namings, projected on the obfuscated namings' PCA plane."""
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
