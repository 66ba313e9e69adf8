"""Columns that say who a row is about. As inputs they would put people's IDs into the model."""

import re
from collections.abc import Sequence

from nnsim.data.tables.names import words_in

_PERSON = (
    "patient|customer|cust|client|user|member|person|individual|employee|emp|staff|worker|student|"
    "pupil|subject|subj|participant|respondent|passenger|guest|visitor|buyer|owner|driver|doctor|"
    "physician|nurse|teacher|author|reviewer|speaker|player|donor|applicant|candidate|borrower|"
    "subscriber|tenant|voter|holder|cardholder|contact|account|acct|salesperson|sender|recipient"
)
_LABEL = "id|uid|uuid|guid|no|nr|nbr|num|number|code|key|ref|hash|name"
_DETAIL = "e ?mail|phone|telephone|tel|mobile|card|iban|passport|ssn|mrn|ip"
# Each is matched against the end of a name's words, joined by spaces.
_SURE = re.compile(
    rf"\b(({_PERSON}|{_DETAIL}) ?({_LABEL}|address)|id ({_PERSON})|surname|national id"
    r"|(first|last|full|given|family|middle|nick|screen|fore) ?name)$"
)
_LIKELY = re.compile(rf"^({_PERSON})$|\b({_DETAIL})$")
_CONTACT = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\+\d[\d ()-]{8,}|\(?\d{3}\)?[ -]\d{3}-\d{4}|\d{3}-\d\d-\d{4}"
    r"|[3-6]\d{3}([ -]?\d{4}){3}"
)
_FULL_NAME = re.compile(r"[A-Z][^\W\d]+,?( [A-Z][^\d\s]*){1,3}")
_FEW = 12  # so many plain words are kinds, such as the cards Visa and Amex


def are_people(name: str, labels: Sequence[str]) -> bool:
    """Whether a column with this name and these distinct values tells people apart."""
    words, some = " ".join(words_in(name)), labels[:: len(labels) // 200 + 1]
    if len(labels) < 3:
        return False

    def most(pattern: str | re.Pattern[str]) -> bool:
        return sum(bool(re.fullmatch(pattern, label)) for label in some) > 0.8 * len(some)

    if _SURE.search(words) or most(_CONTACT):
        return True
    if words == "name":
        return most(_FULL_NAME)
    if not (likely := _LIKELY.search(words)):
        return False
    if not likely[1]:  # under "email" or "phone" there may be a count or a make
        return most(r"(\D*\d){7}.*")
    counts = words in ("staff", "contact") and most(r"\d+")
    return not counts and (len(labels) > _FEW or most(r"\D*\d+") or most(_FULL_NAME))
