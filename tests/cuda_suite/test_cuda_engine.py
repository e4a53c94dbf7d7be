"""The transformers engine on a GPU, against the plain model on the CPU."""

import pytest

from frr.engines.hf.engine import TransformersEngine
from support.contract import EngineContract
from support.tiny import random_model


@pytest.mark.parametrize("options", [{}, {"batch_size": 3, "prefill_tokens": 16}], ids=str)
class TestContract(EngineContract):
    @pytest.fixture
    def model(self):
        return random_model()

    @pytest.fixture
    def engine(self, options):
        return TransformersEngine(random_model().cuda(), **options)
