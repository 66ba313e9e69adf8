"""Columns that say who a row is about. As inputs they would put people's IDs into the model."""

import re
from collections.abc import Sequence

import numpy as np

from nnsim.data.columns.cells import spell_number
from nnsim.data.table import Column, Table
from nnsim.data.tables.guesses import codes
from nnsim.data.tables.guesses.names import names_a_birth, plain, who_or_what, word_set

# Each is matched against the end of a name's words.
_DETAIL = (
    "e ?mail|phone|telephone|telefon[eo]?|telefoon|tel|mobile|handy|card|iban|passport|ssn|nhs|ip"
)
_SURE = re.compile(
    rf"\b(({_DETAIL}) ?(id|no|nr|nbr|num|number|nummer|code|hash|address)|mrn|national id"
    r"|(full|nick|screen) ?name)$"
)
NAME_PART = re.compile(
    r"\b((first|last|given|family|middle|fore|sur|vor|nach) ?name|prenom|apellidos?|cognome"
    r"|(voor|achter)naam)$"
)
_NAME = word_set("name nom nombre nome naam navn namn")
_NOT_ONLY_PEOPLE = word_set("subject sujet account contact family household owner passenger")
_TRAIT = re.compile(
    r"((patient|customer|user|subject) )?(age|alter|edad|eta|idade|leeftijd|wiek|sex|gender|"
    r"geschlecht|sexe|sexo|sesso|geslacht|plec|bmi)( (in )?(years|yrs)| at .*)?"
)

_CONTACT = (
    r"[^@\s]+@[^@\s]+\.\w+|\+\d[\d ()-]{8,}|\(?\d{3}\)?[ -]\d{3}-\d{4}|\d{3}-\d\d-\d{4}"
    r"|[3-6]\d{3}([ -]?\d{4}){3}|\(?0[1-9]\d{0,3}\)?[ /.-]([ .-]?\d){6,9}"
)
ID_SHAPE = r"[^\W\d].*\d.*|\d{3}.*|(?=\S{6})\S*\d\S*"  # P7, 007-K and 3fa85f, but not 2nd or 5+
_FULL_NAME = r"[^\W\da-z][^\W\d]+,?( [^\W\da-z][^\d\s]*){1,3}"
_GIVEN_NAMES = word_set(
    "ann anna anne maria marie mary laura sara sarah emma julia linda lisa susan karen jennifer "
    "elizabeth patricia jessica emily sophie eva ana elena john james robert michael william david "
    "richard thomas daniel paul peter mark joseph christopher matthew andrew jan hans andreas "
    "stefan jean pierre jose juan carlos luis antonio marco giuseppe mohammed ali"
)
_FEW = 12  # so many plain words are kinds, such as the cards Visa and Amex
_MOST_COLUMNS = 50  # that are searched for a person's traits


def most_match(pattern: str, labels: Sequence[str]) -> bool:
    some = labels[:: len(labels) // 200 + 1]
    return sum(bool(re.fullmatch(pattern, label)) for label in some) > 0.8 * len(some)


def holds_people(column: Column, table: Table) -> bool:
    """By its name and its values, or because each value has one age, sex or birth date."""
    if column.type == "date" or column.problem or column.unit:
        return False
    if column.type == "number":
        first = column.numbers()[:1000]
        labels = tuple(map(spell_number, np.unique(first[~np.isnan(first)])[:200].tolist()))
    else:
        labels = column.categories()[1]
    named = who_or_what(column.name)
    if named and named.person and column.type == "number" and len(labels) > 2:
        known = not codes.are_counts_or_sizes(column, table)
    else:
        known = are_people(column.name, labels)
    return known or _settles_a_trait(column, table, labels)


def are_people(name: str, labels: Sequence[str]) -> bool:
    """Whether a column with this name and these distinct values tells people apart."""
    words, named = plain(name), who_or_what(name)
    if len(labels) < 3:
        return False
    if _SURE.search(words) or NAME_PART.search(words) or most_match(_CONTACT, labels):
        return True
    if re.search(rf"\b({_DETAIL})$", words):  # under "email" there may be a count, or a make
        return most_match(r"(\D*\d){7}.*", labels)
    if not (named and named.person):
        given = sum(label.partition(" ")[0].casefold() in _GIVEN_NAMES for label in labels[:200])
        likely = words in _NAME or given > max(len(labels[:200]) / 8, 3)
        return likely and not named and most_match(_FULL_NAME, labels)
    if most_match(r"\d+", labels):
        return not named.countable or most_match(r"\d{3,}" if named.label else r"\d{5,}", labels)
    if named.label or most_match(ID_SHAPE, labels):
        return True
    if words in _NOT_ONLY_PEOPLE:  # school subjects, or First Owner and Second Owner
        return are_people("", labels) or (len(labels) > _FEW and most_match(_FULL_NAME, labels))
    return len(labels) > _FEW or most_match(_FULL_NAME, labels)


def _settles_a_trait(column: Column, table: Table, labels: Sequence[str]) -> bool:
    """Machines and shops have an age too, so a name that says what they are rules it out."""
    named = who_or_what(column.name)
    coded = codes.names_a_code(column.name) and not plain(column.name).endswith("id")
    if len(labels) < 10 or coded or (named and not named.person):
        return False
    first = table.columns[:_MOST_COLUMNS]
    if column not in first or _is_trait(column) or not (traits := list(filter(_is_trait, first))):
        return False
    if column.type == "number":
        shaped = codes.are_numbered(column, table)
    else:
        shaped = most_match(ID_SHAPE, labels) or most_match(_FULL_NAME, labels)
    keys = codes.keys_in_order(column)
    if not shaped or len(rows := codes.repeated_rows(keys)) < min(0.8 * len(table), 5000):
        return False
    # An age band or a school year settles the age too, but in its own order.
    found = codes.dependences(keys[rows], rows, traits)
    return any(each.explained > 0.95 and each.roughness > 0.5 for each in found)


def _is_trait(column: Column) -> bool:
    born = names_a_birth(column.name) and column.type == "date"
    return born or _TRAIT.fullmatch(plain(column.name)) is not None
