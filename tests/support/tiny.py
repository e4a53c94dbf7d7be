"""Small randomly initialised models."""

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from frr import RESOURCES

DEPTH, WIDTH, VOCAB = 4, 64, 200


def random_model(architecture="qwen2", vocab=VOCAB, seed=0, **overrides):
    """Weights are large enough that context, and so an edit, changes the next token.

    An override of `...` leaves that setting to the architecture.
    """
    settings = {
        "vocab_size": vocab,
        "hidden_size": WIDTH,
        "intermediate_size": 96,
        "num_hidden_layers": DEPTH,
        "num_attention_heads": 2,
        "num_key_value_heads": 2 if architecture == "llama" else 1,
        "head_dim": 32,
        "max_position_embeddings": 2048,
        "initializer_range": 0.15,
        "bos_token_id": None,
        "eos_token_id": 0,
        "pad_token_id": None,
    }
    torch.manual_seed(seed)
    unset = [key for key, value in overrides.items() if value is ...]
    given = {key: value for key, value in (settings | overrides).items() if key not in unset}
    config = AutoConfig.for_model(architecture, **given)
    model = AutoModelForCausalLM.from_config(config, dtype=torch.float32).eval()
    # A final norm of all ones would hide a capture taken after it.
    if norm := getattr(model.base_model, "norm", None):
        torch.nn.init.uniform_(norm.weight, 0.5, 2.0)
    return model


def saved_model(folder, vocab=1500, chat=True, seed=0, architecture="qwen2"):
    """A Hugging Face folder whose tokenizer takes any text. Gives its registry entry."""
    words = ByteLevelBPETokenizer()
    files = [*RESOURCES.glob("templates/*"), *RESOURCES.glob("*/*.yaml")]
    texts = (f"{path.read_text()} Block location_0 truck_1" for path in sorted(files))
    words.train_from_iterator(texts, vocab, 1, show_progress=False, special_tokens=["<end>"])
    template = "User: {{ messages[-1].content }}\nAssistant:" if chat else None
    PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template).save_pretrained(folder)
    random_model(architecture, vocab=words.get_vocab_size(), seed=seed).save_pretrained(folder)
    entry = {"layers": DEPTH, "context": 2048, "gpus": 0, "cpus": 1, "memory_gb": 2}
    return {"source": str(folder), "chat": chat, **entry}


def make_a_sink(model, token):
    """Gives this token a huge state at every layer, as pretrained models give their first."""
    model.get_input_embeddings().weight.data[token, 0] = 1e4
