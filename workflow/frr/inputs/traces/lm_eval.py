"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from frr.inputs.records import field, first_field, sole_score

_TEMPLATE_MARK = re.compile(r"<[|\uff5c][^<>]+[|\uff5c]>|\[INST]|<start_of_turn>")


def fields_of_lm_eval(sample: Mapping[str, Any], mapped: Collection[str]) -> dict[str, Any]:
    """A line that lm-evaluation-harness writes with `--log_samples`."""
    answer = field(sample, "resps.0.0")
    several = field(sample, "resps.0.1") or field(sample, "resps.1")
    if "answer" not in mapped and (several or not isinstance(answer, str)):
        raise ValueError("it needs one generated text in `resps`, from a `generate_until` task")
    metrics = sample.get("metrics") or [one for one in ("exact_match", "acc") if one in sample]
    return {
        "id": sample.get("doc_id"),
        "prompt": None if "prompt" in mapped else _lm_eval_prompt(sample),
        "answer": answer,
        # The metric may be that of another response than the one that the user chose.
        "correct": None
        if "answer" in mapped
        else sole_score({one: sample.get(one) for one in metrics}),
    }


def _lm_eval_prompt(sample: Mapping[str, Any]) -> Any:
    sent = first_field(sample, ("arguments.gen_args_0.arg_0", "arguments.0.0"))
    if isinstance(sent, list) and len(sent) == 1 and isinstance(sent[0], str):
        return json.loads(sent[0])  # For a chat endpoint: the turns, as JSON.
    if isinstance(sent, str) and (mark := _TEMPLATE_MARK.search(sent)):
        raise ValueError(
            f"its prompt is in a chat template ({mark[0]}), and the reader would add its own. "
            "Name the bare question, as in `fields: {prompt: doc.question}`."
        )
    return sent
