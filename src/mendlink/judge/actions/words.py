"""The words by which addresses and link texts name an action, or only a way to read."""

import re

from mendlink.lazy_regex import lazy_regex

_CAMEL_CASE = lazy_regex(r"(?<=[a-z])(?=[A-Z])")
_WORD = lazy_regex(r"[^\W_]+")
_LONG_VERBS = "delete|remove|destroy|purge|erase|revoke|hapus|eliminar|supprimer"
_NOUNS = r"(?:all|user|item|post|file|page|comment|cart|cache|data|row|entry|record|account|task|note|image|log)s?"
_RUN_TOGETHER = lazy_regex(
    rf"\b({_LONG_VERBS})(?=[a-z]{{3}})|\b([a-z]{{3,}}?)(?=(?:{_LONG_VERBS})\b)"
    rf"|\b(del|rm|clear|empty|trash|reset|wipe|drop|flush|kill|ban|edit|add|save|update)(?={_NOUNS}\b)"
)
SIGN_OUT = lazy_regex(
    r"(?<![a-z])(?:(?:user)?(?:log|sign)(?:[-_ ]| me )?(?:out|off)|sessions?/end|abmelden|ausloggen|uitloggen"
    r"|salir|sair|d[ée]conne\w+|cerrar[-_ ]sesi[oó]n|esci|wyloguj|logga[-_ ]ut|выйти|ログアウト|退出)(?![a-z])",
    re.IGNORECASE,
)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These are hardly ever the whole name of a page.
DESTRUCTIVE = _set(
    "delete del remove rm empty destroy erase wipe purge trash untrash discard drop truncate flush clear kill"
    " revert rollback undo undelete restore reset revoke ban unban suspend deactivate activate disable enable"
    " toggle approve unapprove reject publish unpublish unsubscribe subscribe unwatch unfollow unlink uninstall unlock"
    " unblock dismiss upvote downvote vote spam unspam cancel reopen restart reboot shutdown regenerate rebuild"
    " reindex resend impersonate löschen loeschen entfernen supprimer effacer eliminar borrar excluir apagar elimina"
    " cancella verwijder verwijderen usuń usun radera slet slett poista smazat törlés sil hapus удалить видалити"
    " 删除 刪除 削除 삭제"
)
# These also begin the titles of pages, so they count beside a record's id, or as most of a short name.
CHANGING = _set(
    "edit update modify save create add set make change rename move copy clone duplicate merge import upgrade archive"
    " unarchive close hide unhide pin unpin follow like unlike unstar mark accept decline deny confirm assign unassign"
    " promote demote complete done send execute pause resume retry sync refresh submit checkout buy refund invite"
    " patrol protect turn switch off bearbeiten modifier editar modifica"
)
# These are nouns as often as verbs, so they count only beside a record's id.
AMBIGUOUS = _set(
    "new start stop run leave join lock block watch star favorite favourite flag deploy apply pay install open read"
)
READING = _set(
    "view show read display open list index browse search details detail more info about overview summary preview print"
    " raw source download history diff log recent page feed rss amp link permalink here next previous prev pdf wiki"
    " board calendar activity timeline gallery profile report content discussion"
    " ansehen anzeigen öffnen mehr weiterlesen voir lire ouvrir ver leer más abrir vedi leggi bekijk lees подробнее"
)
ADMIN_AREAS = _set(
    "admin wp-admin administrator administration administracion cpanel controlpanel control-panel phpmyadmin sysadmin"
    " siteadmin modcp admincp verwaltung settings preferences"
)
# Further down a path these may as well name a team or a topic.
TOP_ADMIN_AREAS = _set("adm admins backend backoffice manage moderate")
# Below these folders a name is a page's title.
LIBRARIES = _set(
    "doc docs documentation manual guide guides handbook help kb faq howto how-to tutorial tutorials reference ref wiki"
    " blog news article articles tag tags category"
)


def words_in(name: str) -> list[str]:
    """`deleteUser`, `deleteuser`, `delete_user` and `Delete user` are the same two words."""
    return _WORD.findall(_RUN_TOGETHER.sub(r"\g<0> ", _CAMEL_CASE.sub(" ", name[:200]).lower()))


def is_noun(word: str) -> bool:
    """Whether a word evidently names a part of a record, as `wiki` and `tasks` do, and nothing that is done to it."""
    return word not in AMBIGUOUS and (word in READING or (word.endswith("s") and word not in DESTRUCTIVE))
