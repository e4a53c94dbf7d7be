"""Measure a user's own prompts with a model's tokenizer, before any job has run."""

from statistics import fmean

from frr.errors import InputError
from frr.models.codec import Codec
from frr.models.fetching import tokenizer_folder
from frr.models.reader import prompt_tokens
from frr.study.study import Study
from frr.study.wording import worded_in_memory


def mean_prompt_tokens(study: Study, model: str, family: str) -> float:
    """Return the mean length of a family's prompts, or raise an InputError if one is too long."""
    codec = Codec(tokenizer_folder(study.weights(model)))
    form, limit = study.model_job(model).prompt_format, study.config.decoding.max_tokens
    lengths = []
    for naming in study.config.cell(model, family).namings:
        for prompt in worded_in_memory(study, family, naming)[1]:
            lengths.append(len(prompt_tokens(codec, form, prompt.text)))
            if lengths[-1] >= limit:
                raise InputError(
                    f"families.{family}: in the naming {naming}, the prompt that ends in "
                    f"{prompt.text[-60:]!r} takes {lengths[-1]:,} of {model}'s tokens, and "
                    f"`decoding.max_tokens` is {limit:,}. Shorten it, or raise that limit."
                )
    return fmean(lengths)
