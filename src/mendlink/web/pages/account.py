"""A user's own account."""

from fastapi import Response

from mendlink.accounts import passwords, sessions
from mendlink.web.routing import Field, Viewer, page_router

router = page_router("/account")


@router.get("")
def account_page(context: Viewer) -> Response:
    return context.page("account.html", shortest=passwords.MIN_LENGTH)


@router.post("/password")
def change_password(context: Viewer, current: Field = "", password: Field = "") -> Response:
    secret = sessions.change_password(context.caller, current, password, context.address)
    return context.signed_in(secret, "/account", "Your password is changed, and you are signed out everywhere else.")
