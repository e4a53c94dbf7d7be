"""The text that the calibration model learns from, and its word-level tokenizer."""

import random
import re
from collections.abc import Iterator
from typing import Any

from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from frr.base import digest
from frr.families import blocksworld, listed_namings, source_of
from frr.families.planning.source import solve
from frr.families.planning.wording import Puzzle, Wording
from frr.prompts.order import ListOrder
from frr.prompts.records import PLAN_END, PLAN_START, STATEMENT
from frr.prompts.templates import compile_template, read_template
from frr.study.config.schema import Config

THINK, THINKING_END, END, UNKNOWN = "<think>", "</think>", "<end>", "<unknown>"


class Corpus:
    """Every puzzle of the study's size that the study does not hold out, in each of its namings."""

    def __init__(self, study: Config) -> None:
        [family] = study.families.values()
        source = source_of(family)
        assert isinstance(source, blocksworld.BlocksWorld)
        domain = source.shared().domain
        every = blocksworld.count_problems(source.blocks, source.goal_size)
        # A larger draw starts with the smaller one, so these are the study's own puzzles.
        problems = source.model_copy(update={"puzzles": every}).draw(study.seed)
        held_out = problems[family.puzzles - family.held_out : family.puzzles]
        self.held_out_digest = digest([p.model_dump(exclude_defaults=True) for p in held_out])
        self.puzzles = [solve(domain, p) for p in problems if p not in held_out]

        namings = listed_namings(family.kind, family.naming_files)
        self._wordings = [Wording(domain, namings[name]) for name in family.namings]
        self._template = compile_template(read_template(family.template))
        self.tokenizer = self._build_tokenizer()

    def examples(self, rng: random.Random) -> Iterator[tuple[list[int], list[int]]]:
        """Endless (prompt, response) token ids."""
        encode = self.tokenizer.backend_tokenizer.encode
        encoded = [
            (encode(self._prompt(wording, puzzle)).ids, encode(_response(wording, puzzle)).ids)
            for wording in self._wordings
            for puzzle in self.puzzles
        ]
        [tag] = encode(THINKING_END).ids
        while True:
            for prompt, response in rng.sample(encoded, len(encoded)):
                # Copying the plan is the easy part, so most examples stop before it.
                yield (
                    prompt,
                    response if rng.random() < 0.25 else response[: response.index(tag) + 1],
                )

    def _prompt(self, wording: Wording, puzzle: Puzzle) -> str:
        return f"{wording.prompt(self._template, puzzle, (), ListOrder())}\n{THINK}\n"

    def _build_tokenizer(self) -> Any:
        """A concept's word, an object and a tag are one token each. Decoding joins with spaces."""
        whole = [term.word for wording in self._wordings for term in wording.naming.terms.values()]
        whole += [*self.puzzles[0].objects.values(), THINK, THINKING_END, END]
        whole += [STATEMENT, PLAN_START, PLAN_END]
        phrases = sorted({text for text in whole if not text.isalpha()}, key=lambda t: (-len(t), t))
        pattern = "|".join([*map(re.escape, phrases), r"\w+", r"[^ ]"])
        longest = max(self.puzzles, key=lambda puzzle: len(puzzle.plan))
        text = " ".join(self._prompt(w, longest) + _response(w, longest) for w in self._wordings)
        words = [UNKNOWN, *sorted({*whole, *re.findall(pattern, text)})]
        tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, UNKNOWN))
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "removed", invert=True)
        chat = f"{{{{ messages[-1].content }}}}\n{THINK}{{{{ '\\n' }}}}"
        return PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, eos_token=END, unk_token=UNKNOWN, chat_template=chat
        )


def _response(wording: Wording, puzzle: Puzzle) -> str:
    """The thinking gives the goal from the bottom up, then each step with a fact that it adds."""
    below = {upper: lower for _, upper, lower in puzzle.goal}

    def height(block: str) -> int:
        return 1 + height(below[block]) if block in below else 0

    lines = [
        ", ".join(wording.say(sorted(puzzle.goal, key=lambda f: height(f[1])), puzzle.objects))
    ]
    for step in puzzle.plan:
        action = wording.domain.actions[step[0]]
        lines.append(
            ": ".join(wording.say([step, action.ground(action.adds, step[1:])[0]], puzzle.objects))
        )
    return "\n".join([*lines, THINKING_END, "", PLAN_START, wording.reference(puzzle)]) + END
