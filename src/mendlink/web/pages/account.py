"""A user's own account."""

from fastapi import Response

from mendlink.accounts import passwords, sessions
from mendlink.web.routing import Field, Viewer, page_router

router = page_router("/account")


@router.get("")
def account_page(visit: Viewer) -> Response:
    return visit.page("account.html", shortest=passwords.MIN_LENGTH)


@router.post("/password")
def change_password(visit: Viewer, current: Field = "", password: Field = "") -> Response:
    visit.form_page = lambda: account_page(visit)
    secret = sessions.change_password(visit.caller, current, password, visit.address)
    return visit.signed_in(secret, "/account", "Your password is changed, and you are signed out everywhere else.")
