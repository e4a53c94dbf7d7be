"""Export centred concept vectors as safetensors, or one of them as a GGUF control vector."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from frr.cli.options import add_study_arguments, study_folder
from frr.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the output, ending in .safetensors or .gguf")
    add_study_arguments(parser)
    parser.add_argument("--model", help="the model (needed if the study has several)")
    parser.add_argument("--family", help="the family (needed if the model has several)")
    parser.add_argument("--naming", help="default: the mean over the obfuscated namings")
    parser.add_argument("--timestamp", type=int, help="a reported timestamp (default: the last)")
    parser.add_argument("--concept", nargs="+", help="default: all. A GGUF file takes one.")
    parser.add_argument(
        "--layers",
        nargs="+",
        type=int,
        metavar="LAYER",
        help="0 is the embedding, and L the output of block L (default: all that the format holds)",
    )
    parser.add_argument(
        "--all-traces",
        action="store_true",
        help="export the analysed representations instead of the steering vectors, which leave out "
        "held-out puzzles and by default wrong answers",
    )
    parser.add_argument(
        "--traces-of", metavar="AUTHOR", help="with --all-traces: whose traces the model read"
    )


def run(options: Namespace) -> None:
    from frr.api import Results, cross_naming_mean
    from frr.api.export import export_vectors, format_of
    from frr.api.results import choose

    format_of(options.file)
    if options.traces_of and not options.all_traces:
        raise InputError(
            "--traces-of needs --all-traces, since steering vectors come only from "
            "the model's own traces"
        )
    results = Results(study_folder(options))
    namings = options.naming and [options.naming]
    if options.all_traces:
        vectors = results.representations(
            options.model, options.family, namings, traces_of=options.traces_of
        )
    else:
        vectors = results.vectors(options.model, options.family, namings)
    vectors = vectors.sel(naming=options.naming) if namings else cross_naming_mean(vectors)
    timestamp = vectors.timestamp.item(-1) if options.timestamp is None else options.timestamp
    chosen = {"timestamp": [timestamp], "concept": options.concept, "layer": options.layers}
    for axis, values in chosen.items():
        if values:
            known = vectors[axis].values.tolist()
            vectors = vectors.sel({axis: [choose(axis, v, known) for v in dict.fromkeys(values)]})
    if options.file.suffix == ".gguf" and not options.layers:
        vectors = vectors.sel(layer=slice(2, None))
    export_vectors(vectors.squeeze("timestamp"), options.file)
    shape = f"{vectors.sizes['concept']} concept(s) at {vectors.sizes['layer']} layer(s)"
    print(f"{options.file}: {shape}, from timestamp {timestamp}")
