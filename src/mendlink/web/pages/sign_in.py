"""Signing in and out, and the one-time links at which a password is chosen."""

from fastapi import Response

from mendlink.accounts import passwords, sessions
from mendlink.accounts.invitations import WELCOME_PATH
from mendlink.store.accounts.users import organisations_with_users
from mendlink.web.routing import Anyone, Field, Viewer, page_router

router = page_router()


@router.get("/sign-in")
def sign_in_page(context: Anyone, next: str = "/") -> Response:
    if context.caller and not context.refusal:
        return context.redirect(next)
    with context.service.reading() as db:
        return context.page("sign_in.html", organisations=len(organisations_with_users(db, 2)), next=next)


@router.post("/sign-in")
def sign_in(context: Anyone, name: Field = "", password: Field = "", org: Field = "", next: Field = "/") -> Response:
    return context.signed_in(sessions.sign_in(context.service, org, name, password, context.address), next)


@router.post("/sign-out")
def sign_out(context: Viewer) -> Response:
    sessions.sign_out(context.service, context.cookie("session"))
    response = context.redirect("/sign-in", "You have signed out.")
    context.set_cookie(response, "session", "", 0)
    return response


@router.get(WELCOME_PATH + "{secret}")
def welcome_page(context: Anyone, secret: str) -> Response:
    with context.service.reading() as db:
        organisation, user = sessions.invited(db, context.service, secret)
    return context.page("welcome.html", organisation=organisation, user=user, shortest=passwords.MIN_LENGTH)


@router.post(WELCOME_PATH + "{secret}")
def welcome(context: Anyone, secret: str, name: Field = "", password: Field = "") -> Response:
    return context.signed_in(sessions.accept_invitation(context.service, secret, name, password, context.address), "/")
