"""The samples that lm-evaluation-harness writes with `--log_samples`."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from frr.inputs.records import field, first_field, sole_score

_TEMPLATE_MARK = re.compile(r"<[|\uff5c][^<>]+[|\uff5c]>|\[INST]|<start_of_turn>")


def fields_of_lm_eval(sample: Mapping[str, Any], mapped: Collection[str]) -> dict[str, Any]:
    """Return a logged sample as frr's fields. `mapped` lists those whose source the user names."""
    answer = field(sample, "resps.0.0")
    several = field(sample, "resps.0.1") or field(sample, "resps.1")
    if "answer" not in mapped and (several or not isinstance(answer, str)):
        raise ValueError(
            "the record needs one generated text in `resps`, from a `generate_until` task"
        )
    metrics = sample.get("metrics") or [one for one in ("exact_match", "acc") if one in sample]
    scores = {metric: sample.get(metric) for metric in metrics}
    return {
        "id": sample.get("doc_id"),
        "prompt": None if "prompt" in mapped else _lm_eval_prompt(sample),
        "answer": answer,
        # If the user chose the response, the metric may belong to a different one.
        "correct": None if "answer" in mapped else sole_score(scores),
    }


def _lm_eval_prompt(sample: Mapping[str, Any]) -> Any:
    sent = first_field(sample, ("arguments.gen_args_0.arg_0", "arguments.0.0"))
    if isinstance(sent, list) and len(sent) == 1 and isinstance(sent[0], str):
        return json.loads(sent[0])  # A chat endpoint's turns are stored as JSON.
    if isinstance(sent, str) and (mark := _TEMPLATE_MARK.search(sent)):
        raise ValueError(
            f"the prompt is in a chat template ({mark[0]}), and the reader would add its own. "
            "Name the bare question, as in `fields: {prompt: doc.question}`."
        )
    return sent
