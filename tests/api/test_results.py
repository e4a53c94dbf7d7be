import json

import numpy as np
import pytest
import torch
import xarray as xr
from gguf import GGUFReader
from safetensors import safe_open

from frr.api import cross_naming_mean, export_vectors, open_study, steer
from frr.engines.interface import Edit, Generate, VectorTable
from frr.errors import EngineError, InputError
from frr.interventions.experiments import Condition
from frr.interventions.vectors import VectorSource
from frr.representations.reduction import read_representations
from frr.study.catalogue import Catalogue
from support import plain
from support.contract import prompts
from support.project import NAMINGS
from support.tiny import WIDTH, random_model


@pytest.fixture(scope="module")
def study(finished):
    return open_study(folder=finished.folder, check=False)


def test_traces_and_arrays_give_the_numbers_in_the_tables(study):
    traces = study.traces()
    accuracy = traces["outcome"].eq("correct").groupby(traces["naming"]).mean()
    assert [*accuracy] == pytest.approx([*study.table("accuracy")["accuracy"]])
    first = traces.iloc[0]
    assert first.mentions and len(first.tokens) > first.prompt_length

    actions = study.representations().sel(layer=2, timestamp=120).swap_dims(concept="kind")
    units = actions.sel(kind="action").values
    units = units / np.linalg.norm(units, axis=-1, keepdims=True)
    row = study.table("alignment").query("kind == 'action' and layer == 2 and timestamp == 120")
    assert (units[0] * units[1]).sum(-1).mean() == pytest.approx(
        row["paper_pairwise"].item(), abs=1e-5
    )
    over_time = study.representations(over_time=True, centred=False)
    assert [*over_time.layer] == [2] and [*over_time.timestamp] == [60, 120, 180, 240]


def test_vectors_are_those_that_the_study_steers_with(finished, study):
    folder = finished.results / "vectors/calibration/blocksworld"
    stored = {naming: read_representations(folder / f"{naming}.h5") for naming in NAMINGS}
    source = VectorSource(
        Catalogue().probes["positive"], study.config.experiments["steer"], NAMINGS[0], stored, 0
    )
    used = source.table(Condition(name="cross_naming", layer=1, scale=1.0, seed=None)).values[0]
    np.testing.assert_allclose(
        cross_naming_mean(study.vectors()).sel(layer=1, timestamp=120), used, atol=1e-6
    )


def test_a_mean_is_missing_where_a_naming_is_and_leaves_out_the_clean_one():
    values = [[9.0, 9.0], [1.0, np.nan], [3.0, 5.0]]
    array = xr.DataArray(values, {"naming": ["clean", "a", "b"]}, ("naming", "width"))
    np.testing.assert_array_equal(cross_naming_mean(array), [2, np.nan])


def test_an_outdated_or_absent_result_is_refused_with_the_command_that_makes_it(finished):
    assert len(open_study(folder=finished.folder).table("accuracy")) == 2
    with pytest.raises(InputError, match=r"(?s)out of date.*snakemake results.* --config seed=1"):
        open_study(folder=finished.folder, changes=["seed=1"]).representations()
    with pytest.raises(InputError, match="has not been made"):
        open_study(folder=finished.folder, changes=["study=other"], check=False).traces()


def test_a_numbered_table_opens_by_its_number_whether_or_not_the_study_lists_it(finished, tmp_path):
    project = finished.copy(tmp_path)
    study = open_study(folder=tmp_path, check=False)
    with pytest.raises(InputError, match=r"table_3_action_words\.csv has not been made"):
        study.table("table_3")
    project.snakemake("table_3", "--cores", "1")
    listing = open_study(folder=tmp_path, changes=["paper={table_3: {}}"])
    assert listing.tables[-1] == "table_3"
    for table in (listing.table("table_3"), study.table("table_3_action_words")):
        assert [*table["pick-up"]] == ["attack", "illuminate"]


def test_a_wrong_name_lists_the_right_ones(study):
    for read, known in [
        (lambda: study.table("acuracy"), "accuracy"),
        (lambda: study.traces("qwq"), "calibration"),
        (lambda: study.vectors(namings=["clean"]), "mystery-1, mystery-2"),
        (lambda: study.representations(layers=[5]), "0, 1, 2, 3, 4"),
    ]:
        with pytest.raises(InputError, match=known):
            read()


def vector_at(*layers):
    values = np.random.default_rng(0).normal(0, 3, (len(layers), WIDTH)).astype(np.float32)
    return xr.DataArray(values, {"layer": list(layers)}, ("layer", "width"))


@pytest.mark.parametrize(
    ("layers", "operation"), [((2,), "mix"), ((0, 1), "replace"), ((1, 3), "subtract")]
)
def test_steering_matches_the_plain_model_and_ends_with_its_block(layers, operation):
    model, vector, rows = random_model(), vector_at(*layers), prompts([40, 40])
    edit = Edit(operation, VectorTable(layers, vector.values[:, None]), (5, 38, 39), (0, 0, 0), 0.4)

    def written():
        return model.generate(torch.tensor(rows), max_length=48, eos_token_id=-1)[:, 40:].tolist()

    before = written()
    with steer(model, vector.squeeze(), edit.positions, operation=operation, scale=0.4):
        steered = written()
    requests = [Generate(tokens=row, edits=(edit,), max_tokens=48) for row in rows]
    assert before != steered == [plain.generate(model, request) for request in requests]
    assert written() == before


def test_steering_with_no_positions_takes_in_generated_tokens():
    model, vector, tokens = random_model(), vector_at(2), prompts()[5]
    with steer(model, vector):
        found = model.generate(torch.tensor([tokens]), max_length=40, eos_token_id=-1)[0].tolist()
    table = VectorTable((2,), vector.values[:, None])
    everywhere = Edit("mix", table, tuple(range(40)), (0,) * 40, 2 / 3)
    assert plain.forward(model, found, [everywhere])[1][32:-1].argmax(-1).tolist() == found[33:]


@pytest.mark.parametrize(
    ("vector", "positions", "cause"),
    [
        (vector_at(2), [1, 50], "position 50 was not edited"),
        (vector_at(2), [], "at least one position"),
        (vector_at(9), None, "layer 9 .* did not run"),
        (vector_at(2)[:, :8], None, "another model"),
        (vector_at(2) * np.nan, None, "is missing"),
        (vector_at(2).expand_dims(concept=2), None, "choose one concept"),
    ],
)
def test_steering_that_cannot_be_done_fails(vector, positions, cause):
    model = random_model()
    with pytest.raises((InputError, EngineError), match=cause), steer(model, vector, positions):
        model(torch.tensor([[1, 2, 3]]))


def test_exported_safetensors_read_back_equal(finished, study, tmp_path):
    finished.frr("export", path := tmp_path / "all.safetensors")
    expected = cross_naming_mean(study.vectors()).sel(timestamp=120)
    with safe_open(path, "numpy") as file:
        facts, names = json.loads(file.metadata()["frr"]), file.keys()
        assert sorted(names) == sorted(facts["concept"]) == sorted(expected.concept.values)
        for name in names:
            np.testing.assert_array_equal(file.get_tensor(name), expected.sel(concept=name))
    assert (facts["layer"], facts["timestamp"]) == ([0, 1, 2, 3, 4], 120)
    assert facts["provenance"]["mean_of"] == NAMINGS


def test_an_exported_control_vector_reads_back_equal_in_llama_cpps_numbering(
    finished, study, tmp_path
):
    path, chosen = tmp_path / "stack.gguf", {"concept": "stack", "naming": "mystery-2"}
    finished.frr("export", path, "--all-traces", *(f"--{k}={v}" for k, v in chosen.items()))
    expected, reader = study.representations().sel(timestamp=120, **chosen), GGUFReader(path)
    assert reader.fields["general.architecture"].contents() == "controlvector"
    assert reader.fields["controlvector.model_hint"].contents() == "qwen2"
    assert [tensor.name for tensor in reader.tensors] == [f"direction.{n}" for n in (1, 2, 3)]
    np.testing.assert_array_equal([t.data for t in reader.tensors], expected.sel(layer=[2, 3, 4]))


@pytest.mark.parametrize(
    ("name", "chosen", "cause"),
    [
        ("v.npy", {"timestamp": 120}, "must end in"),
        ("v.gguf", {"timestamp": 120}, "one concept"),
        ("v.gguf", {"timestamp": 120, "concept": "on", "layer": [1, 2]}, "layers 0 and 1"),
        ("v.safetensors", {}, "choose one timestamp"),
        ("v.safetensors", {"timestamp": 60}, "no vector for"),
    ],
)
def test_an_export_that_cannot_be_done_writes_nothing(study, tmp_path, name, chosen, cause):
    vectors = study.vectors().sel(naming="mystery-1")
    with pytest.raises(InputError, match=cause):
        export_vectors(vectors.where(vectors.timestamp > 60).sel(chosen), tmp_path / name)
    assert not any(tmp_path.iterdir())
