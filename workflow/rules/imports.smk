rule fetch_file:
    output:
        layout.download,
    localrule: True
    shell:
        "python -P -m frr.stages fetch_file {params.options}"


rule import_traces:
    input:
        unpack(imported_file),
        prompts=layout.prompts,
        written_in=lambda w: fill(
            layout.prompts, family=w.family, naming=study.written_in(w.author, w.naming)
        ),
    output:
        layout.traces,
    wildcard_constraints:
        author=one_of(study.config.imports),
    localrule: True
    shell:
        "python -P -m frr.stages import_traces {params.options}"


rule fetch:
    """Downloads all that the study needs from the internet, other than endpoints' replies."""
    input:
        paths(layout.model, model=[use.name for use in study.config.readers]),
        paths(layout.puzzles, family=study.config.families),
        [
            fill(layout.download, author=author, naming=naming)
            for author, imported in study.config.imports.items()
            for naming in imported.files
            if is_downloaded(imported.location(naming))
        ],
