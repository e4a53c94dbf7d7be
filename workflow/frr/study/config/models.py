"""Settings for a model in a study: what it writes, and what it reads."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from frr.base import NAME_PATTERN, Distinct, Name, Record
from frr.study.config.families import CellSettings, Layers


def _from_list(given: Any) -> Any:
    return {str(name): {} for name in given} if isinstance(given, list | tuple) else given


_Source = Annotated[str, Field(pattern=f"^{NAME_PATTERN}(/{NAME_PATTERN})?$")]
_Cells = Annotated[dict[Name, CellSettings], Field(min_length=1), BeforeValidator(_from_list)]


class ModelUse(Record):
    """A model in a study. It may be given as its name alone."""

    name: Name
    """A name in the registry, or a Hugging Face id or folder, whose last part becomes the name."""
    layers: Layers | None = None
    """The model's analysis layers, which override `representations.layers`."""
    reads: Annotated[Distinct[_Source], Field(min_length=1)] | None = None
    """Whose traces it reads, as `AUTHOR` or `AUTHOR/FAMILY`. By default, only its own."""
    families: _Cells | None = None
    """The model's families, as a list or with settings for its traces of each. By default, all."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @property
    def authors(self) -> tuple[str, ...]:
        """The models and imports whose traces this model reads."""
        return tuple(dict.fromkeys(one.partition("/")[0] for one in self.reads or [self.name]))

    def does_read(self, author: str, family: str) -> bool:
        """Whether `reads` includes this author's traces of this family."""
        return any(one in (author, f"{author}/{family}") for one in self.reads or [self.name])
