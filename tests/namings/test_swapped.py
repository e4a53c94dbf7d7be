"""Namings that give each word another role."""

from frr.families import built_in, listed_namings
from frr.namings.naming import with_roles_swapped


def test_a_swapped_naming_gives_each_concept_the_next_ones_word_in_its_own_phrase():
    clean, concepts = listed_namings("blocksworld")["clean"], built_in("blocksworld").named
    swapped = with_roles_swapped(clean, concepts)
    swapped.check_covers(concepts)
    words = [swapped.terms[concept.name].word for concept in concepts]
    assert words[:4] == ["put down", "stack", "unstack", "pick up"] and words[-1] == "on the table"
    assert swapped.terms["stack"].phrase == "unstack {0} onto {1}"
