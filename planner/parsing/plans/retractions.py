"""Tells whether a sentence after a plan, or within it, could retract it.

No list of words can hold every retraction. So a sentence has to show that it is none: it voices no
doubt, and it either describes the task's world or has only words that are known to be harmless.
"""

import re

from planner.parsing.plans.english import English
from planner.parsing.plans.wording import ASIDE, FAULT, NEGATION, POINTS_BACK, words

_NUMBERS = "one|two|three|four|five|six|seven|eight|nine|ten"
_HARMLESS = """
    a an the this that these those it its they them their we us our i me my you your here there
    is are was be been being has have had do does did done will would can could should may might
    and so as at by for from in into of on onto to up with without within through via than then
    if when where which what how why while since because after before until once now also both all
    each every any no not none cannot only just well very more most further other such
    however therefore thus hence overall finally first next last exact least fewer less
    plan step action move answer solution sequence order goal subgoal state problem task domain
    initial start begin end final result output response pddl format phase part stage list above
    achieve reach satisfy solve accomplish complete finish meet met hold held work succeed success
    successful valid correct right true legal applicable apply execute execution perform run follow
    lead transform produce yield give given get make made take taken bring build built form use
    ensure guarantee respect obey maintain keep remain preserve involve assume show shown see
    verify verification validate validation check confirm confident sure explain explanation
    describe specify define require requirement request need desire expect intend provide allow
    optimal optimality minimal minimum minimize short shortest efficient unique possible necessary
    necessarily cost unit general length makespan total number time duration metric value exist
    precondition effect condition constraint rule restriction target configuration arrangement
    position place location object tower bottom top classic known sussman anomaly independent
    interact note summary key point idea reason word way trace detail question clarification
    hope help thank cheer enjoy good great luck regard let know feel free happy glad like want ask
    against about over out off down between under during along per according either whether
    double find found working trick interleave executable mission approach believe matter
    consist contain simulate everything match fulfil fulfill planning intermediate method strategy
    search logic logical straightforward clean proper properly direct full fully entire whole single
    precise already still always along together ready set put call lie rely depend mean
    happen occur change become end conclude conclusion arrive obtain attain establish construct
    arrange rearrange assemble resolve handle consider choose prove proof sound feasible consistent
    accord adhere comply represent include many much some several various same case
    assumption standard notation syntax name argument parameter operator operation sequential
    applied applies were instance throughout process sense carry carried generate forward
    please anything else look go continue yes ok okay qed q.e.d perfect simple easy voila
"""
_KNOWN = re.compile(rf"{_NUMBERS}|[1-9][0-9.]*|0\.[0-9]+|\w+n['\u2019]t")
_ENDING = re.compile(r"(?:ie[sd]|ing|e?ly|e?[sd]|[ey])$")
_STEMS = frozenset(stem for word in _HARMLESS.split() for stem in (word, _ENDING.sub("", word)))
# A word, or a symbol that is not punctuation, a line, an arrow or a sign of approval.
WORD = re.compile(
    r"[^\W_](?:[^\W_]|['\u2019.](?=[^\W_]))*+|[^\x00-\xbf\u2000-\u22ff\u2500-\u25ff\ufe0f\ufeff"
    r"\u2611\u2705\u2713\u2714\u2728\U0001f389\U0001f3af\U0001f44d\U0001f60a\U0001f642\U0001f680]"
)
_STEP_COUNT = words(rf"([0-9]+|{_NUMBERS})[*\ -]+(?:step|action|move)")

_SUCCESS = r"""
    (?: achiev | reach | satisf | solv | accomplish | complet | valid | correct | right\b | work
      | succe | holds?\b | me(?:e?t)s?\b | done | finish | legal | applicable | confiden | sure )
"""
_DOUBTS = words(rf"""
      {FAULT} | ignor | disregard | discard | retract | withdraw | refuse | giv\w+\ up | forget
    | take\ \w+\ back | sorry | apolog | oops | doubt | unsure | guess | re(?:think|consider|do)
    | second\ thought | (?:thought|hoped|seemed|looked|almost|nearly|hardly|far\ from|wish|n/a)\b
    | (?:un|in){_SUCCESS} | an?\ (?:problem|bug|issue)\b | le(?:ave|ft)\ out | out\ of\ reach
    | (?:real|actual)\ (?:plan|answer) | unfortunate | sadly | scratch
    | {NEGATION} (?:\W+\w+){{0,3}}? \W+ (?:{_SUCCESS}|know|think|use|trust|plan|solution|answer)
    | (?:swap|skip|remove|drop|delete|replace|repeat|omit|reverse|insert|undo|change)\b
      (?: (?:\W+\w+){{0,3}}? \W+ (?:steps?|lines?|actions?|moves?|plan|order|everything)\b
        | \ th(?:is|at)\W*$ )
""")
_AFFIRMS = words(rf"""
      (?<!the\ )(?<!a\ ){_SUCCESS} | optimal | verif | ensur | to\ the\ goal
    | let\ me\ know | feel\ free | (?:would|if)\ you(?:.d)?\ (?:like|need|want|have)
""")
_WORDS_FOR_ONE_UNKNOWN = 6
_TURNS = re.compile(
    r"\W*+(?:(?:but|however|actually|in fact|wait|hmm+|or|except)\b|no\W*(?:,|$))", re.I
)
_NO_FAULT = words(rf"""
    (?:{NEGATION}|without(?!\ (?:a\ )?doubt)|avoid\w*) (?:\W+\w+){{0,3}}? \W+ {FAULT}\w* | not\ \(
""")
_NEGATION = words(NEGATION)
_EXCUSES = words(r"(?:if|unless|otherwise|without|would|anomaly)\b")
_WITHOUT_A_STEP = re.compile(r"\W*+without (?:the|this|that|step)", re.IGNORECASE)
_GIVES_REASON = words(r"(?:until|before|first|initially|because|since|while)\b")
_OF_THE_END = words(r"goal|(?:at|in)\ the\ end|final\b")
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

    While a text `is_explaining` its steps, a mere "not" describes a state on the way.
    """
    plain = _NO_FAULT.sub("", sentence)
    if _TURNS.match(plain) and not (_OF_OTHER_PLANS.search(plain) or ASIDE.search(plain)):
        return True
    if "\u274c" in plain or (plain.endswith("?") and not re.search(r"(?i)\b(?:you|why)\b", plain)):
        return True
    excuses, gives_reason = _EXCUSES.search(plain), _GIVES_REASON.search(plain)
    for clause in _CLAUSE_END.split(plain):
        doubts = (each[0] for each in _DOUBTS.finditer(clause))
        doubt = next((word for word in doubts if not english.is_declared(word.lower())), None)
        is_own = POINTS_BACK.search(clause) or _OF_THE_PLAN.search(clause.lstrip())
        if _OF_OTHER_PLANS.search(clause) and not (doubt and is_own and not _NEGATION.match(doubt)):
            continue
        is_excused = excuses or (gives_reason and english.objects_in(clause))
        if doubt and (is_own or not is_excused) and not _WITHOUT_A_STEP.match(clause):
            return True
        is_on_the_way = is_explaining and not _OF_THE_END.search(clause)
        if _NEGATION.search(clause) and not (is_excused or is_on_the_way):
            return True
    return False


def is_harmless(sentence: str, english: English, length: int) -> bool:
    """Returns whether each side of any "but" is harmless, beside a plan of this `length`."""
    parts = re.split(r"(?i)\b(?:but|(?:al)?though)\b", sentence)
    return all(describes_world(part, english) or _is_plain(part, english, length) for part in parts)


def describes_world(text: str, english: English) -> bool:
    is_judging = _OF_THE_PLAN.search(text.lstrip()) and re.search(r"\b(?:is|was)\b|'s", text)
    return bool(english.objects_in(text)) or (english.speaks_of_domain(text) and not is_judging)


def _is_plain(text: str, english: English, length: int) -> bool:
    """Returns whether the words are known, and any count of steps is the plan's own.

    A long sentence that affirms the plan or offers help may have a few other words.
    """
    text = _NO_FAULT.sub("", re.sub("['\u2019](?:s|d|ll|m|re|ve)\\b", "", text.lower()))
    if _OF_OTHER_PLANS.search(text) or _WITHOUT_A_STEP.match(text):
        text = re.sub("impossible|unsolvable", "", text)
    if _NEGATION.search(text):
        text = _OF_OTHER_PLANS.sub("", _STEP_COUNT.sub("", text))
    own = (str(length), *_NUMBERS.split("|")[length - 1 : length], "one")
    if any(count not in own for count in _STEP_COUNT.findall(text)):
        return False
    found = WORD.findall(text)
    allowed = len(found) // _WORDS_FOR_ONE_UNKNOWN if _AFFIRMS.search(text) else 0
    return sum(not _is_known(word, english) for word in found) <= allowed


def _is_known(word: str, english: English) -> bool:
    return bool(
        word in _STEMS
        or (len(word) > 3 and _ENDING.sub("", word) in _STEMS)
        or _KNOWN.fullmatch(word)
        or english.is_declared(word)
        or english.speaks_of_domain(word)
    )
