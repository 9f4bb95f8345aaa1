"""Signing in and out, and the one-time links at which a password is chosen."""

from fastapi import Response

from mendlink.accounts import passwords, sessions
from mendlink.accounts.users import WELCOME_PATH
from mendlink.store.accounts.users import organisations_with_users
from mendlink.web.routing import Anyone, Field, Viewer, page_router

router = page_router()


@router.get("/sign-in")
def sign_in_page(visit: Anyone, next: str = "/") -> Response:
    if visit.caller and not visit.error:
        return visit.redirect(next)
    with visit.service.reading() as db:
        return visit.page("sign_in.html", organisations=len(organisations_with_users(db, 2)), next=next)


@router.post("/sign-in")
def sign_in(visit: Anyone, name: Field = "", password: Field = "", org: Field = "", next: Field = "/") -> Response:
    visit.form_page = lambda: sign_in_page(visit, next)
    return visit.signed_in(sessions.sign_in(visit.service, org, name, password, visit.address), next)


@router.post("/sign-out")
def sign_out(visit: Viewer) -> Response:
    sessions.sign_out(visit.service, visit.cookie("session"))
    response = visit.redirect("/sign-in", "You have signed out.")
    visit.set_cookie(response, "session", "", 0)
    return response


@router.get(WELCOME_PATH + "{secret}")
def welcome_page(visit: Anyone, secret: str) -> Response:
    with visit.service.reading() as db:
        organisation, user = sessions.invited(db, visit.service, secret)
    return visit.page("welcome.html", organisation=organisation, user=user, shortest=passwords.MIN_LENGTH)


@router.post(WELCOME_PATH + "{secret}")
def welcome(visit: Anyone, secret: str, name: Field = "", password: Field = "") -> Response:
    visit.form_page = lambda: welcome_page(visit, secret)
    return visit.signed_in(sessions.accept_invitation(visit.service, secret, name, password), "/")
