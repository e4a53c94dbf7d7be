"""Drawing a study's figures and report from its archive, with no model."""

from pathlib import Path

from frr.archive import contents
from frr.errors import InputError
from frr.stages.figure import figure
from frr.stages.report import ReportJob, report
from frr.study.layout import Layout, fill


def draw_archive(archive: Path, out: Path) -> Path:
    """Draw an archive's figures and report into `out`, and return the report's path."""
    if not (archive / contents.INDEX).is_file():
        raise InputError(
            f"{archive} holds no tables. Run its study to the end, and then `frr archive`."
        )
    index = contents.ArchivedStudy.model_validate_json((archive / contents.INDEX).read_bytes())
    study = index.study(archive)
    provenance = {"frr": index.frr, "archive": archive.name}
    layout = Layout(out)
    pictures = []
    for name, one in contents.drawn_figures(study).items():
        png = Path(fill(layout.figure, name=name, type="png"))
        tables = contents.drawn_from(study, one)
        figure(
            provenance, study.config.figures, one.figure, one.scope, study.catalogue, tables, png
        )
        pictures.append(png)
    tables, excerpts = contents.table_files(study), contents.excerpt_files(study)
    page = Path(layout.report)
    report(provenance, ReportJob.of(study), tables, pictures, excerpts, page, index.models)
    return page
