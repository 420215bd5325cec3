"""Tells whether a sentence after a plan could retract it.

No list of words can hold every retraction. So a sentence has to show that it is none: it voices no
doubt, and it speaks of the task, affirms the plan or is a courtesy.
"""

import re

from planner.parsing.plans.english import English
from planner.parsing.plans.wording import ASIDE, FAULT, NEGATION, POINTS_BACK, words

_SUCCESS = r"""
    (?: achiev | reach | satisf | solv | accomplish | complet | valid | correct | right\b | work
      | succe | holds?\b | me(?:e?t)s?\b | done | finish | legal | applicable | confiden | sure )
"""
_AFFIRMS = words(rf"""
      {_SUCCESS} | optimal | minim | shortest | ensur | build | involv | assum
    | verif | check | goal\ state | goals?\b.*\btrue | to\ the\ (?:\w+\ )?goal
    | (?<!first\ )(?<!last\ ) (?:\d+|one|two|three|four|five|six|seven|eight|nine|ten)
      [\ -](?:step|action|move)
    | cost | length | makespan | total | number\ of | final\ (?:answer|state) | known\ as
    | as\ requ | desired | without\ (?:the|this|step)
    | (?:see|as|given|shown|listed)\ above
    | (?:here|this|that|above).{{1,3}}s\ (?:the|my)\ (?:\w+\ )? (?:plan|answer|solution)
    | that.{{1,3}}s\ (?:all|it) | should\ do | (?:all|looks)\ good | (?:end|yes|qed|perfect)\b
""")
_COURTESY = words(r"""
      hope\ (?:this|that|it) | thank | cheers | enjoy | good\ luck | regards | let\ me\ know
    | feel\ free | happy\ to | (?:would|if)\ you(?:.d)?\ (?:like|need|want|have)
""")
_DOUBTS = words(rf"""
      {FAULT} | ignor | disregard | discard | retract | withdraw | refuse | giv\w+\ up
    | take\ \w+\ back | sorry | apolog | oops | doubt | unsure | guess | re(?:think|consider|do)
    | second\ thought | (?:thought|hoped|seemed|looked|almost|nearly|hardly|far\ from|wish)\b
    | (?:un|in){_SUCCESS} | an?\ (?:problem|bug|issue)\b | le(?:ave|ft)\ out | out\ of\ reach
    | unfortunate | sadly
    | {NEGATION} (?:\W+\w+){{0,3}}? \W+ (?:{_SUCCESS}|know|think|use|trust|plan|solution|answer)
    | (?:swap|skip|remove|drop|delete|replace|repeat|omit|reverse|insert|undo|change)\b
      (?:\W+\w+){{0,3}}? \W+ (?:steps?|lines?|actions?|moves?|plan|order|everything)\b
""")
_TURNS = re.compile(
    r"\W*+(?:but|however|actually|in fact|wait|hmm+|no\W*(?:,|$)|or|except)\b|.*\u274c", re.I
)
_NO_FAULT = words(rf"(?:{NEGATION}|without|avoid\w*)(?:\W+\w+){{0,3}}?\W+{FAULT}\w*|not\ \(")
_NEGATION = words(NEGATION)
_RULES_OUT = words(rf"{NEGATION}|(?:impossible|may|might)\b")
_SUPPOSES = words(r"(?:if|unless|otherwise|without|would)\b")
_GIVES_REASON = words(r"(?:until|before|first|initially|because|since|while)\b")
_OF_OTHER_PLANS = words(r"""
    (?:shorte(?:r|st)|fewer|less|optimal|unique|other|further|more|extra|additional|redundant
      |unnecessary|wasted|only\ (?:\w+\ )?(?:plan|solution|way))\b
""")
_OF_THE_PLAN = words(
    r"(?:step|plan|answer|solution|sequence|i)\b|above|(?<!\w\ )(?:this|that|it)\b"
)
_CLAUSE_END = re.compile(r",|\b(?:and|but|because|since|so)\b", re.IGNORECASE)


def voices_doubt(sentence: str, english: English, is_explaining: bool) -> bool:
    """Returns whether a clause finds fault, other than with what else might have been done.

    While a text `is_explaining` its steps, a mere "not" describes a state.
    """
    plain = _NO_FAULT.sub("", sentence)
    if _TURNS.match(plain) and not (_OF_OTHER_PLANS.search(plain) or ASIDE.search(plain)):
        return True
    if plain.endswith("?") and not re.search(r"(?i)\b(?:you|why)\b", plain):
        return True
    supposes, gives_reason = _SUPPOSES.search(plain), _GIVES_REASON.search(plain)
    for clause in _CLAUSE_END.split(plain):
        doubts = (each[0] for each in _DOUBTS.finditer(clause))
        doubt = next((word for word in doubts if not english.is_declared(word.lower())), None)
        is_own = POINTS_BACK.search(clause) or _OF_THE_PLAN.search(clause.lstrip())
        if _OF_OTHER_PLANS.search(clause) and not (doubt and is_own and not _NEGATION.match(doubt)):
            continue
        is_excused = supposes or (gives_reason and english.objects_in(clause))
        if doubt and (is_own or not is_excused) and not re.match(r"(?i)\W*without", clause):
            return True
        if _NEGATION.search(clause) and not (is_excused or is_explaining):
            return True
    return False


def is_on_topic(sentence: str, english: English) -> bool:
    """Returns whether each side of any "but" shows what it is about."""
    return all(_is_on_topic(part, english) for part in re.split(r"(?i)\bbut\b", sentence))


def _is_on_topic(text: str, english: English) -> bool:
    if _AFFIRMS.search(text) or _COURTESY.search(text) or english.objects_in(text):
        return True
    if _OF_OTHER_PLANS.search(text) and _RULES_OUT.search(text):
        return True
    is_judging = _OF_THE_PLAN.search(text.lstrip()) and re.search(r"\b(?:is|was)\b|'s", text)
    return english.speaks_of_domain(text) and not is_judging
