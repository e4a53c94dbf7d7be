"""A short check that the transformers engine's shortcuts give what the plain model does."""

from collections.abc import Sequence
from typing import Any

from frr.engines import comparison as compare
from frr.engines.hf.plain import PlainEngine
from frr.engines.interface import Engine, Score, Stop

LONGEST = 1024


def mismatches(engine: Engine, model: Any, text: Sequence[int], longest: int) -> list[str]:
    """What the engine gets wrong, on uneven batches with edits and on one long sequence.

    The requests are cut from the tokens of `text`. The reference uses no cache.
    """
    config, plain = model.config.get_text_config(), PlainEngine(model)
    short = compare.uneven_batch(text, config.num_hidden_layers, config.hidden_size)
    captures = compare.last_states(short, (0, config.num_hidden_layers))
    scored = map(compare.last_scores, (short, compare.long_sequence(text, longest)))
    try:
        errors = {
            "states": compare.states_error(engine.capture(captures), plain.capture(captures)),
            "scores": max(compare.scores_error(engine.score(r), plain.score(r)) for r in scored),
            "greedy tokens": _regret(engine, plain, short),
        }
    finally:
        plain.close()
    return compare.beyond_rounding(errors, model.dtype.itemsize == 4)


def _regret(engine: Engine, plain: PlainEngine, given: compare.Given) -> float:
    """By how much the plain model prefers other tokens. Rounding can flip a near tie."""
    requests, regrets = compare.continuations(given), []
    for index, written in list(engine.generate(requests, Stop())):
        prompt, edits = requests[index].tokens, requests[index].edits
        whole = Score(tokens=[*prompt, *written.tokens], edits=edits, start=len(prompt))
        choices = plain.log_probabilities(whole)
        chosen = choices[range(compare.NEW_TOKENS), written.tokens]
        regrets.append((choices.max(axis=1) - chosen).mean())
    return float(max(regrets))
