"""The words in a column's name, which hint at what it holds."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple


def words_in(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return [word.casefold() for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])", name)]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(4096)
def plain(name: str) -> str:
    """Its words without accents, joined by spaces: `CódigoCliente` gives "codigo cliente"."""
    return " ".join(words_in(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))))


# Stems in English, German, Dutch, the Nordic and Romance languages and Polish, and abbreviations.
# Beside a number, the first sort says which one. The second sort may also say how many.
_SINGLED_OUT = (
    "patient|pacient|pazient|pacjent|pasient|subject|subj|usubj|sujet|sujeit|soggett|proband|vp|"
    "participant|partecipant|respondent|volunteer|speaker|sprecher|locuteur|user|benutzer|nutzer|"
    "gebruiker|utilisateur|usuari|utent|cust|individual"
)
_COUNTABLE = (
    "customer|client|klient|kund|klant|member|mitglied|membre|person|personne|pessoa|employee|"
    "employe|emplead|mitarbeiter|medewerker|dipendent|staff|worker|student|etudiant|estudiant|"
    "alumn|alun|pupil|schuler|schueler|eleve|leerling|teilnehmer|deelnemer|passenger|guest|gast|"
    "visitor|buyer|owner|driver|fahrer|doctor|physician|arzt|medecin|nurse|teacher|author|autor|"
    "auteur|writer|reviewer|player|spieler|joueur|jugador|athlete|donor|applicant|candidate|"
    "borrower|subscriber|tenant|voter|holder|cardholder|contact|account|acct|salesperson|sender|"
    "recipient|child|household|haushalt|family"
)
_SHORT = "pat|pt|pers|personal|emp|kd|stud|matrikel|versichert"  # only with a label: PatNr
_THINGS = (
    "device|machine|maschine|sensor|engine|vehicle|turbine|meter|battery|shop|store|branch|filiale|"
    "outlet|site|station|hospital|clinic|school|farm|company|firm|ticker|product|produkt|artikel|"
    "item|sku|session|recording|specimen|batch|animal|mouse|rat|cow"
)
_ID = "id|uid|uuid|guid|identifier|code|codigo|codice|cod|key|ref|hash|name|naam|nom|nome"
_NUMBER = "no|nr|nbr|num|number|nummer|numero|numer"
_ENDING = "(?:e|en|n|a|o|er)?"
_BIRTH = re.compile(
    r"birth|brth|geburt|geboorte|naiss|nacim|nascim|nascit|urodz|narozen|fodsel|fødsel|syntym|"
    r"szulet|dogum|рожд|出生|生年|\b(dob|born|bday|geb|gebdat|gebdatum)\b"
)


class Named(NamedTuple):
    """What a name says of who or what a row is about."""

    person: bool
    label: str  # "id" as in `PatientID`, "number" as in `Store No`, or "" for the noun alone
    countable: bool  # its numbers may be counts or sizes: `passenger`, `owner_no`, `battery`


@lru_cache(4096)
def who_or_what(name: str) -> Named | None:
    """`Patientennummer`, `id_cliente` and `engine` name one, unlike `patient_age` and `users`."""
    words = plain(name)
    if words in ("pid", "uid", "eid", "ptid"):
        return Named(True, "", False)
    for nouns in _SINGLED_OUT, _COUNTABLE, _SHORT, _THINGS:
        noun = f"(?:{nouns}){_ENDING}"
        for label, pattern in (
            ("id", rf"\b{noun}s? ?({_ID})$|^({_ID}) ?(d[aeiou]l? )?{noun}$"),
            ("number", rf"\b{noun}s? ?({_NUMBER})$|^({_NUMBER}) (d[aeiou]l? )?{noun}$"),
            ("", rf"^({nouns})[eao]?$"),
        ):
            if re.search(pattern, words) and (label or nouns != _SHORT):
                countable = label != "id" and nouns in (_COUNTABLE, _THINGS)
                return Named(nouns != _THINGS, label, countable)
    return None


def names_a_birth(name: str) -> bool:
    return _BIRTH.search(plain(name)) is not None
