"""What English words around some mathematics say of it. Most patterns end where it begins."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_BECOMES = r"(simplif\w+ to|reduces to|equals|(is )?equal to|becomes)[ :,]*$"

STANDS_FOR_EQUALS = _words(rf"\b(which|this|that|it)( then| now| in turn)? {_BECOMES}")
MAY_MEAN_EQUALS = _words(rf"\b({_BECOMES}|(gives|yields|get|obtain)[ :,]*$)")
MEANS_ARITHMETIC = _words(r"\W*(divided by|multiplied by|times|over|plus|minus)\W*$")
MEANS_ANSWER = _words(
    r"\b(answer|effect|estimand)(( is)?[ *]*:|( to [\w ()]+)? is)[ *:]*$|^\W*(final )?answer\W*$"
)
INTRODUCES_ASIDE = re.compile(r"\b(by|since|because|as|where|using|with)\b[^.,;]*$")
QUOTES_RULE = _words(r"\brule \w+\b[^.]*(\b(says|states|reads|that)|[:\]])[ :,*]*$")
DENIES_NEXT = _words(
    r"\b(((not|never) (true|the case|follow)|false) that|((can|do|must) ?not|can't|don't|(wrong|"
    r"mistake|tempt\w+)( is)? to|might|naively)( \w+)? (write|say|conclude|claim|think|have|assume)"
    r"( that)?|would (have|get)|wrong:|if|unless|whether|when does|(assum|suppos)\w+( that)?|"
    r"taking|setting|choosing)[ :*]*$"
)
DENIES_LAST = _words(
    r"\W*((but )?this )?(does ?n[o']t (hold|follow)|fails|is (false|wrong|not true)|"
    r"(holds )?only (if|when))\b|\s*\?"
)
CONDITION = _words(r"\W*(if|provided|whenever|when)\b")
CITES_FOR_NEXT = _words(r"(?:^|\. |: )\W*((?:by|using|apply(?:ing)?) (?:the )?rule\b[^.]*)$")
IS_REASON = _words(r"\W*$|\W*(by|rules?|since|because)\b|\s*[(\[]")
NAME = re.compile(
    r"(?<![\w(\[])([^\W\d]|[A-Z]{2,}|\w+_\w+|\((I+|IV|\*+)\)"
    r"|(?i:(\w+ )?(factor|term)|numerator|denominator))$"
)
