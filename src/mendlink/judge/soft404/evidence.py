"""What shows a page that says 200 to be missing."""

from mendlink.judge.evidence import Evidence

_WORDED_AS_AN_ERROR = "It is worded as an error page."


class LikeMadeUpAddress(Evidence, frozen=True):
    """`likeness` says in which way the link is answered as a made-up address is."""

    sentence = "{likeness}."
    likeness: str


class LikeErrorPage(LikeMadeUpAddress, frozen=True):
    second_sign = _WORDED_AS_AN_ERROR


class LikeMadeUpAddressButInDoubt(LikeMadeUpAddress, frozen=True):
    sentence = "{likeness}; but {doubt}."
    doubt: str


class SentToErrorPage(Evidence, frozen=True):
    sentence = "It redirects to an error page, {target}."
    second_sign = _WORDED_AS_AN_ERROR
    target: str


class ErrorPageForImage(Evidence, frozen=True):
    sentence = "Instead of the image comes a page titled “{title:.80}”."
    second_sign = _WORDED_AS_AN_ERROR
    title: str


class TitledAsError(Evidence, frozen=True):
    sentence = "It says 200, but is titled “{title:.80}”."
    title: str


class SaysItDoesNotExist(Evidence, frozen=True):
    sentence = "It answers 200, but says “{words:.120}”."
    words: str


class SaysItDoesNotExistAsMadeUpAddress(SaysItDoesNotExist, frozen=True):
    second_sign = "A made-up address is answered with 200 and such words too."


class PageForFile(Evidence, frozen=True):
    sentence = "Instead of the file comes the page that the application shows for any address."
