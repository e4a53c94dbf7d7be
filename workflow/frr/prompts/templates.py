"""Reading and filling prompt templates, and checking their text against a naming."""

from pathlib import Path
from typing import Any

import jinja2
import jinja2.meta
from jinja2.sandbox import SandboxedEnvironment

from frr import RESOURCES
from frr.base import CLEAN
from frr.errors import InputError
from frr.inputs.files import read_text
from frr.namings.naming import Naming


def read_template(name_or_path: str) -> str:
    """Return the text of a built-in template, or of the user's template file."""
    built_in = RESOURCES / "templates" / f"{name_or_path}.jinja"
    return read_text(built_in if built_in.is_file() else Path(name_or_path))


def compile_template(text: str) -> jinja2.Template:
    """Compile a Jinja template in a sandbox, where an undefined variable is an error."""
    environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True)
    try:
        return environment.from_string(text)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno} of the prompt template: {error.message}") from error


def uses_variable(template: str, name: str | None) -> bool:
    """Whether the text of a template refers to this variable."""
    syntax = compile_template(template).environment.parse(template)
    return name in jinja2.meta.find_undeclared_variables(syntax)


def fill(template: jinja2.Template, **values: Any) -> str:
    """Render a template. Raise an InputError if that fails."""
    try:
        return template.render(**values)
    except jinja2.TemplateError as error:
        raise InputError(f"the prompt template cannot be filled: {error}") from error


def check_unused(naming: Naming, text: str, where: str) -> None:
    """Raise an InputError if the text already uses one of the naming's words.

    Such a use would count as a mention. `where` names the text in the error message.
    """
    for concept, start, end in naming.find(text):
        raise InputError(
            f"naming {naming.name} calls {concept} {text[start:end]!r}, a word that {where} "
            f"already uses. Give {concept} another word in that naming, or change {where}."
        )


def check_frame(naming: Naming, clean: Naming | None, frame: str) -> None:
    """Raise an InputError if a prompt would misuse the naming's words or reveal clean ones.

    Args:
        frame: The part of a prompt that is the same in every naming.
    """
    check_unused(naming, frame, "the prompt")
    if clean is None or naming.name == CLEAN:
        return
    phrases = [term.phrase or term.word for term in naming.terms.values()]
    text = "\n".join([*phrases, frame])
    for concept, start, end in clean.find(text):
        raise InputError(
            f"the prompt for naming {naming.name} holds {text[start:end]!r}, the clean "
            f"phrase for {concept}. Change the word or the template."
        )
